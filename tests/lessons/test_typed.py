import json
import math

import numpy as np
import pytest
from scipy import stats

from mlecore.errors import DataError, NotIdentifiedError
from mlecore.lessons.optimizers.typed import fit_density, parse_density
from mlecore.lessons.optimizers.typed_chart import typed_view
from mlecore.tables.datasets import DATASETS

RIVERS = DATASETS["rivers"].load()["length"].to_numpy(dtype=float)
KICKS = DATASETS["horse_kicks"].load()["deaths"].to_numpy(dtype=float)


def fitted(text, y, **bounds):
    return fit_density(parse_density(text), np.asarray(y, dtype=float), bounds)


@pytest.mark.parametrize("unit", [1, 1e-8, 1e8])
@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("log(rate) - rate*y", lambda y: [1 / y.mean()]),
        ("-log(b) - (y - m)/b - exp(-(y - m)/b)", lambda y: np.array(stats.gumbel_r.fit(y / y[0]))[::-1] * y[0]),
        ("-(y - μ)^2/(2*σ^2) - log(σ*sqrt(2*pi))", lambda y: [y.mean(), y.std()]),
        ("(k - 1)*log(y) - y/s - lgamma(k) - k*log(s)", lambda y: stats.gamma.fit(y, floc=0)[::2]),
        ("log(a) + a*log(m) - (a + 1)*log(y) + log(y >= m)", lambda y: [1 / np.log(y / y.min()).mean(), y.min()]),
    ],
)
def test_typed_densities_are_fitted_and_drawn_in_any_units(text, reference, unit):
    result = fitted(text, RIVERS * unit)
    np.testing.assert_allclose(result.fit.params, reference(RIVERS * unit), rtol=1e-5)
    assert not result.whole
    assert len(typed_view(result, "length").parts["guess"].starts) == len(result.fit.params)


def test_typed_probabilities_have_the_textbook_standard_error():
    result = fitted("y*log(lambda) - lambda - log(y!)", KICKS)
    assert result.fit.se["lambda"] == pytest.approx(math.sqrt(KICKS.mean() / len(KICKS)), rel=1e-5)
    assert result.fit.loglik == pytest.approx(stats.poisson.logpmf(KICKS, KICKS.mean()).sum())
    assert result.whole


def test_a_range_gives_a_maximum_on_its_edge():
    result = fitted("y*log(p) + (1 - y)*log(1 - p)", [1, 1, 1], p=(0, 1))
    assert (result.fit.status, result.fit.params["p"]) == ("boundary", 1)
    result = fitted("y*log(m) - m - log(y!)", [0, 0], m=(0, None))
    assert (result.fit.status, result.fit.params["m"]) == ("boundary", 0)
    assert typed_view(result, "count").parts["guess"].starts[0].low < 1e-9


def test_a_missing_term_is_noticed():
    with pytest.raises(DataError, match=r"a constant is missing\. Add − 0\.918939"):
        fitted("-(y - m)^2/(2*s^2) - log(s)", RIVERS)


@pytest.mark.parametrize(
    ("text", "error", "hint"),
    [
        ("log(rate) - rate*x", DataError, "must use y"),
        ("-y^2", DataError, "no parameter"),
        ("a + b*y + c", DataError, "3 parameters"),
        ("2y - a", DataError, r"2\*y"),
        ("y + a" + " " * 200, DataError, "200 characters"),
        ("log(-y) + a", DataError, "the value 135"),
        ("-rate*y", DataError, r"Add \+ log\(rate\)"),
        ("log(a*b) - a*b*y", NotIdentifiedError, "a and b"),
    ],
)
def test_mistakes_get_a_hint(text, error, hint):
    with pytest.raises(error, match=hint):
        fitted(text, RIVERS)


def test_size_is_limited():
    with pytest.raises(DataError, match="rounding swamps"):
        fitted("-(y - m)^2/2 - log(2*pi)/2", [1, 1e7])
    with pytest.raises(DataError, match="2,000 different values"):
        fitted("log(r) - r*y", np.arange(1, 3000))
    nested = typed_view(fitted("log(r) - r*y + 0*" + "lgamma(3 + " * 14 + "1/y" + ")" * 14, RIVERS), "length")
    assert len(json.dumps(nested.spec)) < 300_000
