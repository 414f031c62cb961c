"""Each step's scripts give the page's figures. They share no code with the app, so they check it too."""

import numpy as np
import pytest

import mlecore
from mlecore.lessons.uncertainty import comparisons, experiments, scripts
from mlecore.lessons.uncertainty.examples import EXAMPLES, WITH_OTHERS
from mlecore.lessons.uncertainty.experiments import AT_95
from mlecore.lessons.uncertainty.sections import section_of
from tests.export.running import run_python, run_r, save

SAMPLES, SEED = 200, 1
# Two independent simulations may differ by this many of the Monte Carlo errors of one.
NOISE = 4 * np.sqrt(2)


def share_error(share, count):
    return np.sqrt(np.maximum(share * (1 - share), 0.03) / count)


def example_cases(example):
    """Each step's scripts, its figures, and their Monte Carlo errors."""
    section, truth = section_of(example), example.truth[example.name]
    yield "curvature", scripts.curvature(example), example.fit.se, 0
    ends = section.intervals_at(0.95)
    errors = [[0.05 * np.ptp(pair) * (method == "bootstrap")] * 2 for method, pair in ends.items()]
    yield "intervals", scripts.intervals(section), list(ends.values()), errors
    null = {example.name: example.null}
    tests = [test(example.fit, null) for test in (mlecore.profile_test, mlecore.wald_test, mlecore.score_test)]
    yield "tests", scripts.tests(example), [(test.statistic, test.pvalue) for test in tests], 0
    spreads = experiments.shrinkage(example, truth, SAMPLES, SEED).spreads
    errors = [(s.mean_error, 2 * s.mean_error) for s in spreads]
    yield "sampling", scripts.sampling(example, truth, SAMPLES, SEED), [(s.mean, s.sd) for s in spreads], errors
    # R takes a millisecond for each logistic fit, and the bootstrap needs 200 for each sample.
    count = {"logistic": 10, "gamma": 50}.get(example.key, SAMPLES // 2)
    found = experiments.coverages(example, truth, example.usual_n, count, SEED)
    shares = np.array([result.share[AT_95] for result in found.methods.values()])
    yield "coverage", scripts.coverage(example, truth, example.usual_n, SEED, found), shares, share_error(shares, count)


def all_cases():
    for key, example in EXAMPLES.items():
        yield from ((f"{step} {key}", *rest) for step, *rest in example_cases(example))
    for key, section in ((key, section_of(example)) for key, example in WITH_OTHERS.items()):
        yield (
            f"profile {key}",
            scripts.slice_and_profile(section),
            [section.slice_interval, section.profile_interval],
            0,
        )
    found = experiments.divisors(2000, SEED)
    errors = np.outer(found.errors[:, 3], [1, 0.05])
    yield "bias", scripts.bias(5, 2000, SEED), np.c_[found.means[:, 3], found.root_means[:, 3]], errors
    by_ratio = experiments.wrong_model(SAMPLES, SEED).shares[..., AT_95]
    for ratio, shares in ((1, by_ratio[:, 0]), (4, by_ratio[:, 3])):
        yield f"wrong model {ratio}", scripts.wrong_model(ratio, SAMPLES, SEED), shares, share_error(shares, SAMPLES)
    for data, choice in comparisons.CHECKS.items():
        share = comparisons.company(data, SEED).lower / comparisons.SAMPLES
        figures = [comparisons.fit_of(data, *choice).loglik, share]
        yield f"good {data}", scripts.among_simulated(data, SEED), figures, [0, share_error(share, comparisons.SAMPLES)]
    for data in comparisons.POSITIVE:
        fits = comparisons.transformed(data)
        figures = [fits.plain.aic, fits.logged.aic, fits.restated.aic]
        yield f"transform {data}", scripts.after_transforming(fits), figures, 0


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return [
        (name, save(written, tmp_path_factory.mktemp("script")), np.ravel(figures), np.ravel(errors))
        for name, written, figures, errors in all_cases()
    ]


def assert_agrees(name, found, figures, errors):
    assert found.shape == figures.shape, name
    assert (np.abs(found - figures) <= 1e-4 * np.abs(figures) + NOISE * errors).all(), name


def test_the_python_scripts_agree(cases):
    for name, folder, figures, errors in cases:
        assert_agrees(name, np.ravel(run_python(folder)["figures"]), figures, errors)


def test_a_script_says_whether_its_figures_are_simulated(cases):
    for name, folder, _, errors in cases:
        for file in ("script.py", "script.R"):
            assert ("Monte Carlo error" in (folder / file).read_text(encoding="utf-8")) == errors.any(), name


@pytest.mark.parametrize("key", EXAMPLES)
@pytest.mark.parametrize("end", [0, 1])
def test_python_coverage_agrees_at_the_ends_of_the_controls(key, end, tmp_path):
    example, count = EXAMPLES[key], 30
    settings = example, example.truth_range[end], 5
    found = experiments.coverages(*settings, count, SEED)
    shares = np.array([result.share[AT_95] for result in found.methods.values()])
    figures = run_python(save(scripts.coverage(*settings, SEED, found), tmp_path))["figures"]
    assert_agrees(key, np.ravel(figures), shares, share_error(shares, count))


def test_the_r_scripts_agree(cases):
    runner = """for (folder in commandArgs(TRUE)) {
        setwd(folder); run <- new.env(); source("script.R", run)
        writeLines(sprintf("%.17g", t(run$figures)), "figures.txt")
    }"""
    run_r("-e", runner, *(case[1] for case in cases))
    for name, folder, figures, errors in cases:
        assert (folder / "script.R").read_text(encoding="utf-8").startswith("# Needs: only base R\n")
        assert_agrees(name, np.loadtxt(folder / "figures.txt", ndmin=1), figures, errors)
