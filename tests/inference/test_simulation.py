import tracemalloc

import numpy as np
import pytest
from scipy import special, stats
from statsmodels.stats.proportion import proportion_confint

import mlecore
from mlecore.inference.bootstrap import percentile_ends
from mlecore.lessons.uncertainty.examples import EXAMPLES

METHODS = ("profile", "wald", "exact")


def binomial_cases(p, n, level):
    k = np.arange(n + 1)
    drop = special.rel_entr(k, n * p) + special.rel_entr(n - k, n * (1 - p))
    ends = {m: proportion_confint(k, n, 1 - level, peer) for m, peer in (("wald", "normal"), ("exact", "beta"))}
    return stats.binom.pmf(k, n, p), drop, ends


def poisson_cases(mean, n, level):
    k, tail = np.arange(200), (1 - level) / 2
    reach = stats.norm.isf(tail) * np.sqrt(k) / n
    exact = np.nan_to_num(stats.chi2.ppf(tail, 2 * k)) / (2 * n), stats.chi2.isf(tail, 2 * k + 2) / (2 * n)
    ends = {"wald": (k / n - reach, k / n + reach), "exact": exact}
    return stats.poisson.pmf(k, n * mean), special.kl_div(k, n * mean), ends


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(
    ("family", "name", "truth", "n", "cases"),
    [
        ("bernoulli", "p", 0.1, 20, binomial_cases),
        ("bernoulli", "p", 0.93, 50, binomial_cases),
        ("poisson", "lambda", 0.3, 10, poisson_cases),
        ("poisson", "lambda", 3.5, 5, poisson_cases),
    ],
)
def test_simulated_coverage_agrees_with_enumerating_every_total(family, name, truth, n, cases, level):
    chances, drop, ends = cases(truth, n, level)
    covers = {method: (low <= truth) & (truth <= high) for method, (low, high) in ends.items()}
    covers["profile"] = 2 * drop <= stats.chi2.ppf(level, 1)
    simulation = mlecore.simulate(family, {name: truth}, n=n, replicates=10_000, seed=1)
    totals = simulation.samples().sum(1).astype(int)
    for method, covered in covers.items():
        found, exact = simulation.coverage(name, level, method), chances @ covered
        assert found.share == covered[totals].mean()
        assert found.error == pytest.approx(np.sqrt(exact * (1 - exact) / 10_000), rel=0.15)
        assert abs(found.share - exact) < 3.5 * found.error
    edges = np.sum((totals == 0) | ((totals == n) & (family == "bernoulli")))
    assert simulation.counts == {"ok": 10_000 - edges, "boundary": edges, "no maximum": 0}
    assert simulation.coverage(name, level, "wald").missing == edges


def test_bootstrap_coverage_agrees_with_enumeration():
    k = np.arange(1, 60)
    # The interval runs from the 5th to the 195th of 199 totals, and must reach the true total of 4 on both sides.
    too_high, too_low = (stats.binom.cdf(4, 199, side) for side in (stats.poisson.cdf(4, k), stats.poisson.sf(3, k)))
    exact = stats.poisson.pmf(k, 4) @ (1 - too_high - too_low)
    found = mlecore.simulate("poisson", {"lambda": 0.5}, n=8, replicates=1500).coverage("lambda", method="bootstrap")
    assert abs(found.share - exact) < 3 * found.error


@pytest.mark.parametrize("key", ["normal", "sigma", "slope"])
def test_exact_intervals_for_normal_models_keep_their_promise(key):
    example, levels = EXAMPLES[key], np.array([0.5, 0.95])
    found = example.study(2.0, 6, 10_000, 2).coverage(example.name, levels, "exact")
    assert (np.abs(found.share - levels) < 3.5 * found.error).all()


@pytest.mark.parametrize("key", EXAMPLES)
def test_each_samples_intervals_are_those_of_fitting_it_alone(key):
    example = EXAMPLES[key]
    truth = example.truth[example.name]
    study = example.study(truth, 10, 25, 3)
    for method in set(METHODS) & set(example.methods):
        ends = study.intervals(example.name, 0.7, method)
        for y, status, found in zip(study.samples(), study.status, ends, strict=True):
            if status == "no maximum":
                assert np.isnan(found).all()
                continue
            rows = {"y": y, "x": study.model.regression.X[:, 1]} if example.x_range else None
            fit = mlecore.regress("y ~ x", rows, example.family) if rows else mlecore.fit(example.family, y)
            np.testing.assert_allclose(found, fit.confint(0.7, method).loc[example.name], rtol=1e-5)
        holds = (ends[:, 0] <= truth) & (truth <= ends[:, 1])
        assert study.coverage(example.name, 0.7, method).share == holds.mean()


def test_a_poisson_fit_to_overdispersed_counts_covers_as_theory_says():
    study = mlecore.simulate("negative_binomial", {"mu": 4, "size": 4 / 3}, n=200, fit_as="poisson", replicates=4000)
    found = study.coverage("lambda", truth=4)
    assert abs(found.share - (2 * stats.norm.cdf(1.96 / 2) - 1)) < 3 * found.error
    with pytest.raises(mlecore.DataError, match="as truth"):
        study.coverage("lambda")


def test_a_seed_fixes_the_samples_and_progress_runs_to_the_end():
    shares = []
    first, again, other = (
        mlecore.simulate("gamma", {"shape": 2, "rate": 1}, n=50, replicates=2000, seed=seed, progress=report)
        for seed, report in ((5, shares.append), (5, id), (6, id))
    )
    assert first.estimates.equals(again.estimates)
    assert not first.estimates.equals(other.estimates)
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1


def test_memory_does_not_grow_with_the_values_drawn():
    tracemalloc.start()
    mlecore.simulate("weibull", {"shape": 2, "scale": 1}, n=1000, replicates=2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 2000 * 8 / 4


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"n": 10_000, "replicates": 10_000}, "limit of 20,000,000"),
        ({"n": 5, "replicates": 10**9}, "from 1 to 100,000"),
        ({"n": 2.5}, "n must be a whole number"),
        ({"n": 5, "seed": -1}, "seed must be"),
        ({"n": 5, "seed": None}, "seed must be"),
        ({}, "either n"),
        ({"n": 5, "params": {"mean": 1}}, "true value for lambda"),
        ({"n": 5, "params": {"lambda": -1}}, "0 or more"),
        ({"n": 5, "params": {"lambda": 1e30}}, "cannot hold"),
        *(({"n": 5, "fit_as": family}, "cannot fit every value") for family in ("gamma", "bernoulli", "binomial")),
    ],
)
def test_an_impossible_request_gets_a_sentence(options, words):
    with pytest.raises(mlecore.DataError, match=words):
        mlecore.simulate("poisson", **{"params": {"lambda": 1}} | options)


def test_the_bootstrap_of_a_normal_fit_tends_to_its_known_distribution():
    fit = mlecore.fit("normal", [41, 70, 10, 55, 48, 39])
    (mu, sigma), tails = fit.params, [0.05, 0.95]
    expected = [stats.norm.ppf(tails, mu, sigma / np.sqrt(6)), sigma * np.sqrt(stats.chi2.ppf(tails, 5) / 6)]
    np.testing.assert_allclose(fit.confint(0.9, "bootstrap", replicates=99_999), expected, rtol=0.01)


def test_the_bootstrap_of_a_regression_keeps_its_rows_and_its_seed():
    rows = {"y": [30, 41, 77, 160, 95], "x": [0, 1, 2, 3, 4], "t": [1, 1, 1.5, 2, 1]}
    fit = mlecore.regress("y ~ x", rows, "poisson", offset="log(t)")
    found = fit.confint(method="bootstrap")
    assert (np.abs(found - fit.confint()).max(axis=1) < 0.25 * fit.se).all()
    assert found.equals(fit.confint(method="bootstrap"))
    assert not found.equals(fit.confint(method="bootstrap", seed=1))


def test_replicates_with_no_maximum_widen_both_ends():
    estimates = np.arange(1.0, 200)
    assert percentile_ends(estimates, 100, 0.025).tolist() == [5, 195]
    estimates[[50, 60]] = np.nan
    assert percentile_ends(estimates, 100, 0.025).tolist() == [3, 197]


@pytest.mark.parametrize(
    ("make", "options", "words"),
    [
        (lambda: mlecore.fit("poisson", [0, 0, 0]), {}, "Use profile"),
        (lambda: mlecore.fit("uniform", [1, 2, 5]), {}, "Use exact"),
        (lambda: EXAMPLES["logistic"].fit, {}, "samples have no maximum"),
        (lambda: mlecore.fit("poisson", [1, 2]), {"replicates": 10}, "at least 39 replicates"),
        (lambda: mlecore.mle(lambda m: (m - 1) ** 2, start={"m": 0}), {}, "how to draw"),
    ],
)
def test_the_bootstrap_refuses_where_it_would_mislead(make, options, words):
    with pytest.raises(mlecore.DataError, match=words):
        make().confint(method="bootstrap", **options)
