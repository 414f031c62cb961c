import numpy as np
import pytest

from mlecore.domains import COUNT, NON_NEGATIVE, POSITIVE, PROBABILITY, REAL, Domain

DOMAINS = [REAL, POSITIVE, PROBABILITY, Domain(upper=3), Domain(-2, 5)]


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_free_scale_maps_onto_the_domain_and_back(domain):
    z, h = np.linspace(-5, 5, 11), 1e-4
    x = domain.from_free(z)
    assert domain.contains(x).all()
    assert domain.to_free(x) == pytest.approx(z)
    assert domain.shift(x, 0.7) == pytest.approx(domain.from_free(z + 0.7))
    first, second = domain.slopes(x)
    assert (domain.from_free(z + h) - domain.from_free(z - h)) / (2 * h) == pytest.approx(first, rel=1e-6)
    assert (domain.from_free(z + h) - 2 * x + domain.from_free(z - h)) / h**2 == pytest.approx(second, abs=1e-4)


@pytest.mark.parametrize(
    ("domain", "inside", "outside", "words"),
    [
        (REAL, [-1e300, 0], [np.inf, np.nan], "a finite number"),
        (POSITIVE, [1e-300], [0, np.inf], "above 0"),
        (NON_NEGATIVE, [0], [-1e-300], "0 or more"),
        (PROBABILITY, [0, 1], [1.01], "between 0 and 1"),
        (Domain(0, 1), [0.5], [0, 1], "strictly between 0 and 1"),
        (COUNT, [0, 7], [-1, 2.5, np.inf], "a whole number, 0 or more"),
        (Domain(0, upper_closed=True), [np.inf], [0], "above 0"),
    ],
)
def test_ends_and_their_description(domain, inside, outside, words):
    assert domain.contains(inside).all()
    assert not domain.contains(outside).any()
    assert domain.description == words
