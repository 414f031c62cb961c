"""Properties of censored, truncated and weighted fits, over the registry and the wrappers."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import mlecore
from mlecore.families import FAMILIES, get_family
from mlecore.models.build import sample_model
from mlecore.models.recorded import Recorded

WRAPPED = {
    "zero_inflated(poisson)": (3.5, 0.3),
    "zero_inflated(negative_binomial)": (6, 3, 0.3),
    "zero_inflated(binomial)": (0.4, 0.3),
    "hurdle(poisson)": (2.5, 0.3),
    "hurdle(negative_binomial)": (5, 2, 0.3),
    "hurdle(gamma)": (3, 0.5, 0.3),
    "mixture(normal, normal)": (0, 1, 5, 1.5, 0.4),
    "mixture(poisson, poisson)": (2, 11, 0.4),
    "mixture(exponential, lognormal)": (2, 2, 0.2, 0.5),
}
TRUTHS = {name: tuple(p.example for p in family.parameters) for name, family in FAMILIES.items()} | WRAPPED
every_family = pytest.mark.parametrize("name", TRUTHS)
with_ranges = pytest.mark.parametrize("name", [name for name in TRUTHS if name != "bernoulli"])


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def drawn(name, n, seed=0):
    family, truth = get_family(name).out_of(12.0), np.array(TRUTHS[name], dtype=float)
    return family, truth, family.sample(np.random.default_rng(seed), n, *truth)


def assert_recovers(fit, truth):
    allowed = np.where(np.isnan(fit.se), 0.02 * np.abs(truth), 4.5 * fit.se)
    assert (np.abs(fit.theta - truth) < allowed).all(), fit


@with_ranges
def test_narrow_intervals_approach_exact_values(name):
    family, _, y = drawn(name, 151)
    exact = mlecore.fit(family, y)
    if family.discrete:
        assert mlecore.fit(family, y - 0.25, upper=y + 0.25).theta == pytest.approx(exact.theta, rel=1e-9)
        return
    for width in (1e-4, 1e-9):
        half = width * (np.abs(y) if family.support.lower >= 0 else 1) * (y != 0)
        narrow = mlecore.fit(family, y - half, upper=y + half)
        assert narrow.theta == pytest.approx(exact.theta, rel=1e-3, abs=1e-3)
        if family.smooth:
            assert narrow.se.to_numpy() == pytest.approx(exact.se.to_numpy(), rel=1e-3, nan_ok=True)
            widths = np.log(((y + half) - (y - half))[y != 0]).sum()
            assert narrow.loglik - widths == pytest.approx(exact.loglik, abs=1e-4)


@every_family
@pytest.mark.parametrize("censored", [False, True], ids=["exact", "censored"])
def test_weights_equal_repeated_rows(name, censored):
    family, _, y = drawn(name, 120)
    rng = np.random.default_rng(1)
    weights, event = rng.integers(0, 4, y.size), (rng.random(y.size) > 0.1 * censored) | (y >= family.largest)
    weighted = mlecore.fit(family, y, weights=weights, event=event)
    repeated = mlecore.fit(family, np.repeat(y, weights), event=np.repeat(event, weights))
    assert (weighted.n, weighted.status) == (weights.sum(), repeated.status)
    assert weighted.loglik == pytest.approx(repeated.loglik, rel=1e-8)
    if family.smooth or not censored:
        assert weighted.theta == pytest.approx(repeated.theta, rel=1e-4, abs=1e-6)
        assert weighted.se.to_numpy() == pytest.approx(repeated.se.to_numpy(), rel=1e-4, nan_ok=True)
        last = weighted.model.names[-1]
        assert weighted.confint(names=last).values == pytest.approx(repeated.confint(names=last).values, rel=1e-4)


@with_ranges
def test_a_truncated_density_totals_one(name):
    family, truth, _ = drawn(name, 1)
    low, high = (float(family.quantile(share, *truth)) for share in (0.35, 0.9))

    def density(y):
        return np.exp(sample_model(family, [y], recorded=Recorded(truncated=(low, high))).loglik(truth))

    if family.discrete:
        assert sum(map(density, np.arange(low + 1, high + 1))) == pytest.approx(1, rel=1e-9)
    else:
        assert integrate.quad(density, low, high, epsabs=1e-7)[0] == pytest.approx(1, rel=1e-6)


@with_ranges
def test_parameters_are_recovered_from_every_kind_of_range(name):
    family, truth, y = drawn(name, 3000)
    first, second, third, fourth = (float(family.quantile(q, *truth)) for q in (0.1, 0.5, 0.7, 0.93))
    lower = np.where(y <= first, np.nan, np.where(y >= fourth, fourth, y))
    upper = np.where(y <= first, first, np.where(y >= fourth, np.nan, y))
    binned = (second < y) & (y <= third) & (y < fourth) & (y > first)
    lower[binned], upper[binned] = second + family.discrete, min(third, fourth - family.discrete)
    fit = mlecore.fit(family, lower, upper=upper)
    assert_recovers(fit, truth)
    assert fit.loglik >= mlecore.loglik(family, lower, dict(zip(fit.model.names, truth, strict=True)), upper=upper)


@with_ranges
def test_parameters_are_recovered_from_a_truncated_sample(name):
    family, truth, y = drawn(name, 4000)
    high = float(family.quantile(0.95, *truth))
    # An upper limit beyond the truncation leaves no trace.
    truth = np.minimum(truth, high) if len(family.limits) > 1 else truth
    assert_recovers(mlecore.fit(family, y[y <= high], truncated=(None, high)), truth)


@pytest.mark.parametrize("name", [name for name in TRUTHS if get_family(name).support.upper == np.inf])
def test_a_censored_fit_follows_a_change_of_units_and_origin(name):
    family, truth, y = drawn(name, 200)
    if family.discrete:
        with pytest.raises(mlecore.DataError, match="whole number"):
            mlecore.fit(family, y + 0.5, event=y < y.max())
        return
    y, limit = np.ceil(y * 1024) / 1024, np.ceil(family.quantile(0.9, *truth) * 1024) / 1024
    seen, origin = y <= limit, 0 if family.support.lower == 0 else 2.0**20
    fit = mlecore.fit(family, np.minimum(y, limit), event=seen)
    for unit in (2.0**-30, 2.0**100):
        moved = mlecore.fit(family, (np.minimum(y, limit) + origin) * unit, event=seen)
        densities = np.count_nonzero(seen & ((y != 0) | (not family.has_zeros)))
        assert moved.loglik == pytest.approx(fit.loglik - densities * np.log(unit), abs=1e-5)


@every_family
@pytest.mark.parametrize("censored", [False, True], ids=["exact", "censored"])
def test_a_regression_recovers_its_slope(name, censored):
    family, rng = get_family(name).for_regression().out_of(12.0), np.random.default_rng(5)
    x, values = rng.uniform(-1, 1, 1500), list(family.to_centre(*np.array(TRUTHS[name], dtype=float)))
    for index, (link, _) in family.centres.items():
        values[index] = link.inverse(link.forward(values[index]) + 0.4 * x)
    y = family.sample(rng, x.size, *family.from_centre(*values))
    limit = np.quantile(y, 0.9, method="lower") if censored else np.inf
    frame = pd.DataFrame({"year": 2000 + x, "y": np.minimum(y, limit), "seen": y <= limit})
    fit = mlecore.regress("y ~ year", frame, name, event="seen", trials=12 if family.needs_trials else None)
    for slope in (each for each in fit.model.names if each.startswith("year")):
        assert fit.params[slope] == pytest.approx(0.4, abs=np.nan_to_num(4.5 * fit.se[slope], nan=0.05))
    if name != "von_mises":
        low, high = fit.predict({"year": [1999.0, 2001.0]}, of=f"above({float(np.quantile(y, 0.6))})")["estimate"]
        assert low < high


@pytest.mark.parametrize("name", WRAPPED)
def test_a_wrapper_totals_one_and_has_its_moments_and_quantiles(name):
    family, truth, y = drawn(name, 200_000)
    if family.discrete:
        total = np.exp(family.logpdf(np.arange(400.0), *truth)).sum()
    else:
        pieces = [(-20, 0), (0, 10), (10, 200)][family.support.lower == 0 :]
        total = sum(integrate.quad(lambda y: np.exp(family.logpdf(np.float64(y), *truth)), *ends)[0] for ends in pieces)
        total += truth[-1] * family.has_zeros
    assert total == pytest.approx(1)
    assert family.mean(*truth) == pytest.approx(y.mean(), rel=0.01)
    assert family.variance(*truth) == pytest.approx(y.var(), rel=0.03)
    for share in (0.2, 0.62, 0.97):
        value = family.quantile(share, *truth)
        assert value == pytest.approx(np.quantile(y, share), abs=0.15)
        assert family.cdf(value, *truth) == pytest.approx(np.mean(y <= value), abs=0.005)
        assert np.exp(family.log_tail(value, *truth, above=True)) == pytest.approx(np.mean(y > value), abs=0.005)
