"""Properties that every family must have. A new family is tested here without further work."""

import numpy as np
import pytest
from scipy import integrate, stats
from statsmodels.tools.numdiff import approx_fprime

import mlecore
from mlecore.expressions.sums import COUNT, Sum
from mlecore.families import FAMILIES, get_family
from mlecore.models.build import sample_model
from mlecore.models.terms import input_names

pytestmark = pytest.mark.parametrize("family", [f.out_of(12) for f in FAMILIES.values()], ids=FAMILIES)


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def point(family, seed):
    rng = np.random.default_rng(seed)
    return [parameter.domain.shift(parameter.example, rng.uniform(-1, 1)) for parameter in family.parameters]


def is_circular(family):
    return family.parameters[0].period < np.inf


def draw(family, seed, size):
    return family.sample(np.random.default_rng(seed), size, *point(family, seed))


@pytest.mark.parametrize("seed", range(3))
def test_density_agrees_with_scipy(family, seed):
    theta, y = point(family, seed), np.append(draw(family, seed, 30), [-1.5, 0.5, 1.25, 40])
    slots = {parameter.name: repr(float(x)) for parameter, x in zip(family.parameters, theta, strict=True)}
    expected = eval(family.scipy.format(y="y", trials=12, **slots), {"stats": stats, "np": np, "y": y})
    assert family.logpdf(y, *theta) == pytest.approx(expected, rel=1e-10)
    assert mlecore.loglik(family, y[:30], dict(zip(slots, theta, strict=True))) == pytest.approx(
        expected[:30].sum(), rel=1e-11
    )


def test_density_totals_one_and_gives_the_cdf_quantiles_and_moments(family):
    theta = [parameter.example for parameter in family.parameters]

    def total(weight, upto=np.inf):
        def term(y):
            return weight(y) * np.exp(family.logpdf(y, *theta))

        if family.discrete:
            return term(np.arange(min(upto, 500) + 1.0)).sum()
        cuts = np.minimum(family.quantile(np.array([0, 0.1, 0.5, 0.9, 1]), *theta), upto)
        cuts = np.where(np.abs(cuts) > 1e15, np.sign(cuts) * np.inf, cuts)
        return sum(integrate.quad(term, cuts[i], cuts[i + 1])[0] for i in range(4))

    assert total(np.ones_like) == pytest.approx(1)
    for q in (0.2, 0.75):
        y = family.quantile(q, *theta)
        assert family.cdf(y, *theta) == pytest.approx(total(np.ones_like, y))
        assert family.cdf(y - (1 if family.discrete else 1e-6), *theta) < q <= total(np.ones_like, y) + 1e-8
    mean = family.mean(*theta)
    if is_circular(family):
        assert np.arctan2(total(np.sin), total(np.cos)) == pytest.approx(mean)
        assert total(lambda y: 2 - 2 * np.cos(y - mean)) == pytest.approx(family.variance(*theta))
    elif np.isfinite(mean):
        assert total(lambda y: y) == pytest.approx(mean)
        assert total(lambda y: (y - mean) ** 2) == pytest.approx(family.variance(*theta))


@pytest.mark.parametrize("seed", range(3))
def test_derivatives_agree_with_differences(family, seed):
    model, theta = sample_model(family, draw(family, seed, 25)), np.array(point(family, seed))
    score = approx_fprime(theta, model.loglik, 1e-6, centered=True).ravel()
    hessian = approx_fprime(theta, model.score, 1e-6, centered=True).reshape(theta.size, -1)
    assert model.score(theta) == pytest.approx(score, rel=1e-5, abs=1e-6)
    assert model.hessian(theta) == pytest.approx(hessian, rel=1e-5, abs=1e-6)


def test_a_batch_of_samples_gives_what_each_gives_alone(family):
    samples, theta = draw(family, 1, (4, 25)), point(family, 1)
    model = sample_model(family, samples[0]).with_values(samples)
    starts = np.hstack([np.broadcast_to(value, (4, 1)) for value in family.start(model.sample)])
    for y, start, loglik in zip(samples, starts, model.terms(np.array(theta))[0], strict=True):
        alone = sample_model(family, y)
        assert start == pytest.approx(np.array(family.start(alone.sample)))
        assert loglik == pytest.approx(alone.loglik(theta))


def test_the_shortcuts_give_what_the_general_path_does(family):
    y, theta = draw(family, 7, 30), np.array(point(family, 7))
    model, names = sample_model(family, y), input_names(len(theta))
    data, varied = {"y": y, "trials": np.float64(family.trials), COUNT: 30}, tuple(range(len(theta)))
    general = Sum(model.term, names, data, frozenset("y"))(theta, varied)
    assert model.terms(theta, varied) == pytest.approx(general, rel=1e-9, abs=1e-9)


def test_a_large_sample_recovers_its_parameters(family):
    y = draw(family, 2, 40_000)
    fit = mlecore.fit(family, y)
    ends = fit.confint(0.9999)
    assert ((ends.lower <= point(family, 2)) & (point(family, 2) <= ends.upper)).all()
    assert fit.loglik == pytest.approx(family.logpdf(y, *fit.theta).sum(), rel=1e-10)


def test_row_order_and_missing_values_do_not_matter(family):
    y = draw(family, 3, 60)
    fit = mlecore.fit(family, y)
    other = mlecore.fit(family, [None, *y[::-1], np.nan])
    assert other.theta == pytest.approx(fit.theta, rel=1e-7)
    assert (other.n, other.dropped) == (60, 2)


def test_a_fit_follows_a_change_of_units_and_origin(family):
    if family.discrete or family.support.upper == 1 or is_circular(family):
        with pytest.raises(mlecore.DataError, match="row"):
            mlecore.fit(family, draw(family, 4, 40) * 1000.3)
        return
    # Multiples of 1/1024 move to a huge origin without rounding.
    y = np.ceil(draw(family, 4, 40) * 1024) / 1024
    fit, origin = mlecore.fit(family, y), 0 if family.support.lower == 0 else 2.0**30
    for unit in (2.0**-30, 2.0**30, 2.0**200):
        moved = mlecore.fit(family, (y + origin) * unit)
        assert moved.status == fit.status
        assert moved.loglik == pytest.approx(fit.loglik - y.size * np.log(unit), abs=1e-7)
        for q in (0.1, 0.9):
            quantile = family.quantile(q, *moved.theta) / unit - origin
            assert quantile == pytest.approx(family.quantile(q, *fit.theta), abs=1e-5)


def test_a_grid_of_parameters_broadcasts(family):
    y, names = draw(family, 5, 20), [parameter.name for parameter in family.parameters]
    grid = np.array([[point(family, 3 * i + j) for j in range(3)] for i in range(2)]).transpose(2, 0, 1)
    expected = family.logpdf(y, *grid[..., None]).sum(-1)
    assert mlecore.loglik(family, y, dict(zip(names, grid, strict=True))) == pytest.approx(expected)


def test_closed_ends_are_limits_of_the_density(family):
    y = np.array([0.0, 1, 3, 12]) if family.discrete else draw(family, 6, 4)
    assert get_family(family.title) == family
    for i, parameter in enumerate(family.parameters):
        domain = parameter.domain
        for closed, end, near in ((domain.lower_closed, domain.lower, -25), (domain.upper_closed, domain.upper, 17)):
            if closed:
                at, close = point(family, 6), point(family, 6)
                at[i], close[i] = np.float64(end), domain.from_free(near)
                densities = [np.exp(family.logpdf(y, *theta)) for theta in (at, close)]
                assert densities[0] == pytest.approx(densities[1], abs=1e-5)
