"""The estimate with no family, against statsmodels, SciPy and a direct search for the highest likelihood."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from statsmodels.duration.survfunc import SurvfuncRight

from mlecore.errors import DataError
from mlecore.families import get_family
from mlecore.inference.turnbull import turnbull
from mlecore.models.build import sample_model
from mlecore.models.recorded import Recorded

SEEDS = range(12)


def estimate(y, name="normal", **recorded):
    family = get_family(name)
    return turnbull(sample_model(family, y, None, Recorded(**recorded)).observations, family.discrete)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["normal", "poisson"])
def test_right_censoring_gives_kaplan_meier(seed, name):
    rng = np.random.default_rng(seed)
    time, limit = np.ceil(rng.gamma(2, 6, (2, 60)))
    y, event, weights = np.minimum(time, limit), time <= limit, rng.integers(1, 4, 60)
    found = estimate(y, name, event=event, weights=weights)
    data = stats.CensoredData.right_censored(y.repeat(weights), ~event.repeat(weights))
    at = np.arange(y.max())
    assert found.name == "Kaplan–Meier"
    for bound in found.bounds(at):
        assert bound == pytest.approx(stats.ecdf(data).cdf.evaluate(at))


@pytest.mark.parametrize("seed", SEEDS)
def test_late_entry_leaves_a_row_out_of_the_earlier_risk_sets(seed):
    rng = np.random.default_rng(seed)
    entry = rng.uniform(0, 5, 80) * (rng.random(80) < 0.6)
    y, event = entry + rng.gamma(2, 4, 80), rng.random(80) < 0.7
    expected = SurvfuncRight(y, event, entry=entry)
    least, _ = estimate(y, event=event, truncated=(entry, None)).bounds(expected.surv_times)
    assert least == pytest.approx(1 - expected.surv_prob)


@pytest.mark.parametrize("seed", SEEDS)
def test_left_censoring_is_kaplan_meier_in_a_mirror(seed):
    rng = np.random.default_rng(seed)
    value, limit = rng.lognormal(size=50).round(1), rng.choice([0.5, 1.0], 50)
    y, seen = np.maximum(value, limit), value >= limit
    found = estimate([f"{'' if is_seen else '<'}{v}" for v, is_seen in zip(y, seen, strict=True)])
    at = np.arange(0.55, 6, 0.1)
    mirrored = stats.ecdf(stats.CensoredData.right_censored(-y, ~seen))
    assert found.bounds(at)[0] == pytest.approx(mirrored.sf.evaluate(-at))
    least, most = found.bounds(np.array([0.2]))
    assert least[0] == 0 < most[0], "below every limit, the data cannot say"


@pytest.mark.parametrize("n", [20, 200, 2000, 20_000])
def test_one_look_at_each_row_gives_the_isotonic_regression(n):
    rng = np.random.default_rng(n)
    look = np.sort(rng.uniform(0, 3, n))
    is_below = rng.exponential(size=n) <= look
    found = estimate(np.where(is_below, np.nan, look), upper=np.where(is_below, look, np.nan))
    assert found.name == "Turnbull"
    assert found.bounds(look)[0] == pytest.approx(optimize.isotonic_regression(is_below).x, abs=2e-3)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("is_truncated", [False, True])
def test_no_distribution_fits_ranges_of_counts_better(seed, is_truncated):
    rng = np.random.default_rng(seed)
    y, counts = rng.integers(0, 9, 70), np.arange(12)
    low, high = np.maximum(y - rng.integers(0, 3, 70), 0), y + rng.integers(0, 3, 70)
    cut = is_truncated & (rng.random((2, 70)) < 0.4)
    entry, exit_ = np.where(cut[0], low - 1, -1), np.where(cut[1], high + 1, 11)
    known, recordable = ((counts >= a[:, None]) & (counts <= b[:, None]) for a, b in ((low, high), (entry + 1, exit_)))

    def loglik(shares):
        return np.log(known @ shares).sum() - np.log(recordable @ shares).sum()

    best = optimize.minimize(lambda z: -loglik(np.exp(z)), np.zeros(12), method="L-BFGS-B", tol=1e-13)
    try:
        found = estimate(low, "poisson", upper=high, truncated=(entry, exit_) if is_truncated else None)
    except DataError:
        assert (recordable @ special.softmax(best.x)).min() < 1e-5, "there is a maximum, which was not found"
        return
    for cdf in found.bounds(counts):
        assert loglik(np.diff(cdf, prepend=0)) >= -best.fun - 1e-4


def test_a_risk_set_that_empties_is_refused():
    with pytest.raises(DataError, match="Too few rows"):
        estimate([1, 5, 6, 7], truncated=([0, 2, 2, 2], None))
