import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, special, stats
from statsmodels.tools.numdiff import approx_fprime

import mlecore
from mlecore import DataError, NoMaximumError, NotIdentifiedError
from mlecore.families import REGRESSIONS

every_family = pytest.mark.parametrize("family", REGRESSIONS)


def simulated(family, n=80, seed=0):
    rng, response = np.random.default_rng(seed), REGRESSIONS[family]
    frame = pd.DataFrame({"x": rng.integers(-8, 9, n) / 4, "g": rng.choice(["a", "b"], n), "o": rng.normal(0, 0.3, n)})
    eta = (0.5 + 0.6 * frame.x - 0.4 * (frame.g == "b") + frame.o).to_numpy()
    extra = [parameter.example for parameter in response.others]
    return frame.assign(y=response.sample(rng, n, *response.from_centre(response.link.inverse(eta), *extra))), [
        0.5,
        0.6,
        -0.4,
        *extra,
    ]


def fitted(family, frame):
    return mlecore.regress("y ~ x + g", frame, family, offset="o")


@every_family
def test_loglik_and_derivatives_agree_with_the_density(family):
    frame, truth = simulated(family)
    model, theta = fitted(family, frame).model, np.array(truth)

    def plain(theta):
        return model.family.logpdf_at(model.y, model.regression.X @ theta[:3] + frame.o.to_numpy(), *theta[3:]).sum()

    assert model.loglik(theta) == pytest.approx(plain(theta), rel=1e-12)
    assert model.score(theta) == pytest.approx(approx_fprime(theta, plain, centered=True), rel=1e-6, abs=1e-6)
    assert model.hessian(theta) == pytest.approx(approx_fprime(theta, model.score, centered=True), rel=1e-6, abs=1e-6)


@every_family
def test_a_long_table_recovers_the_truth_with_exact_curvature(family):
    frame, truth = simulated(family, 70_000)
    fit = fitted(family, frame)
    assert (np.abs(fit.params - truth) < 4 * fit.se).all()
    assert np.abs(fit.model.score(fit.theta) * fit.se).max() < 1e-5
    assert fit.se.to_numpy() == pytest.approx(np.linalg.inv(-fit.model.hessian(fit.theta)).diagonal() ** 0.5, rel=2e-5)


@every_family
@pytest.mark.parametrize(("origin", "unit"), [(2020, 1), (1.7e9, 1), (0, 2.0**-30), (2.0**30, 2.0**30)])
def test_a_fit_follows_the_units_of_a_predictor_and_ignores_row_order(family, origin, unit):
    frame, _ = simulated(family)
    far = frame.assign(x=(frame.x + origin) * unit)
    fit, moved = fitted(family, frame), fitted(family, far[::-1])
    assert moved.loglik == pytest.approx(fit.loglik, abs=1e-5)
    assert [moved.params.x * unit, moved.se.x * unit] == pytest.approx([fit.params.x, fit.se.x], rel=1e-5)
    assert moved.confint(method="profile").loc["x"].to_numpy() * unit == pytest.approx(
        fit.confint(method="profile").loc["x"], rel=1e-4
    )
    assert moved.predict(far).to_numpy() == pytest.approx(fit.predict().to_numpy(), rel=1e-5, abs=1e-5)


@every_family
def test_holding_coefficients_is_the_same_as_an_offset(family):
    frame, _ = simulated(family)
    frame = frame.assign(x=frame.x + 2020)
    held = fitted(family, frame).refit({"Intercept": -1000, "g[T.b]": 0.25})
    expected = mlecore.regress("y ~ 0 + x", frame.assign(o=frame.o - 1000 + (frame.g == "b") / 4), family, offset="o")
    assert held.loglik == pytest.approx(expected.loglik, abs=1e-7)
    assert held.theta[1] == pytest.approx(expected.params.x, abs=1e-3 * expected.se.x)


def test_predictions_match_statsmodels():
    frame, _ = simulated("poisson")
    new = pd.DataFrame({"x": [0.0, 3.0, np.nan], "g": ["b", "b", "a"], "o": [0.0, 1.0, 0.0]}, index=[7, 8, 9])
    peer = smf.glm("y ~ x + g", frame, family=sm.families.Poisson(), offset=frame.o).fit(tol=1e-13)
    expected = peer.get_prediction(new[:2], offset=new.o[:2]).summary_frame(alpha=0.1).drop(columns="mean_se")
    found = fitted("poisson", frame).predict(new, level=0.9)
    assert found.loc[[7, 8]].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-5)
    assert found.loc[9].isna().all()
    expected = smf.ols("y ~ x", frame).fit().get_prediction(new[:2]).conf_int()
    assert mlecore.regress("y ~ x", frame).predict(new[:2]).to_numpy()[:, 1:] == pytest.approx(expected)
    with pytest.raises(DataError, match="never saw the level z of g"):
        fitted("poisson", frame).predict(new.assign(g="z"))


def test_offsets_and_trials_may_be_arithmetic_or_numbers():
    frame = pd.DataFrame({"y": [3, 9, 0], "n": [10, 20, 0]})
    assert mlecore.regress("y ~ 1", frame[:2], "poisson", offset="log(n)").theta == pytest.approx(np.log(0.4))
    assert mlecore.regress("y ~ 1", frame, "binomial", trials=10).theta == pytest.approx(special.logit(0.4))
    fit = mlecore.regress("y ~ 1", frame, "binomial", trials="n")
    assert (fit.n, fit.theta) == (2, pytest.approx(special.logit(0.4)))


@pytest.mark.parametrize("far", [1e3, 1e6, 1e9, 1e12])
def test_a_far_row_that_agrees_with_the_rest_changes_nothing(far):
    frame = pd.DataFrame({"x": [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, far], "y": [1, 1, 0, 1, 0, 1, 0, 0, 0]})
    for family in ("binomial", "poisson"):
        fit, without = (mlecore.regress("y ~ x", rows, family) for rows in (frame, frame[:-1]))
        assert fit.theta == pytest.approx(without.theta, rel=1e-4)
        assert fit.se.to_numpy() == pytest.approx(without.se, rel=1e-4)


def test_the_negative_binomial_looks_beyond_a_calm_poisson_fit():
    frame = pd.DataFrame({"x": [0, 1, 2, 3, 4, 5, 6, 12], "y": [9, 0, 0, 14, 0, 0, 2, 900]})

    def cost(t):
        size, mean = np.exp(t[2]), np.exp(t[0] + t[1] * frame.x)
        return -stats.nbinom.logpmf(frame.y, size, size / (size + mean)).sum()

    best = optimize.minimize(cost, [0, 0.5, -1]).fun
    assert mlecore.regress("y ~ x", frame, "negative_binomial").loglik == pytest.approx(-best, abs=1e-7)


def test_a_negative_binomial_that_is_poisson():
    frame = pd.DataFrame({"x": range(8), "y": [2, 2, 3, 3, 4, 5, 6, 7]})
    fit, peer = mlecore.regress("y ~ x", frame, "negative_binomial"), smf.poisson("y ~ x", frame).fit(disp=0)
    assert (fit.status, fit.params["size"]) == ("boundary", np.inf)
    assert fit.se.to_numpy() == pytest.approx([*peer.bse, np.nan], nan_ok=True, rel=1e-5)
    lower, upper = fit.confint().loc["size"]
    at_lower = smf.glm("y ~ x", frame, family=sm.families.NegativeBinomial(alpha=1 / lower)).fit().llf
    assert (2 * (peer.llf - at_lower), upper) == (pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-5), np.inf)


X, W = [1, 2, 3, 4, 5, 6], [6, 1, 5, 0, 4, 2]
G = ["a", "a", "b", "b", "c", "c"]


@pytest.mark.parametrize(
    ("formula", "family", "columns", "error", "words"),
    [
        (
            "y ~ x",
            "binomial",
            {"x": [1, 2, 3, 3, 4, 5], "y": [0, 0, 0, 1, 1, 1]},
            NoMaximumError,
            "^x .*quasi-complete",
        ),
        ("y ~ x + w", "binomial", {"y": [1, 0, 1, 0, 1, 1]}, NoMaximumError, "splits the successes"),
        (
            "y ~ x + w",
            "binomial",
            {"w": [6, 1, 5, 2, 3, 1], "y": [1, 0, 1, 0, 1, 1]},
            NoMaximumError,
            "combination of x and w",
        ),
        ("y ~ x", "binomial", {"y": [1] * 6}, NoMaximumError, "y has only successes"),
        ("y ~ 0 + x", "poisson", {"y": [0] * 6}, NoMaximumError, "x singles out"),
        ("y ~ x", "poisson", {"y": [0] * 6}, NoMaximumError, "y has only zeros"),
        ("y ~ g", "negative_binomial", {"y": [0, 0, 3, 1, 0, 9]}, NoMaximumError, "Where g is a, y has only zeros"),
        ("y ~ x", "poisson", {"y": [0, 0, 0, 0, 0, 4]}, NoMaximumError, "x singles out"),
        ("y ~ x", "normal", {"y": [0.1] * 6}, NoMaximumError, "same in every row"),
        ("y ~ x", "normal", {"y": [0.1 * x + 1e6 for x in X]}, NoMaximumError, "fits y exactly"),
        ("y ~ x", "gamma", {"y": np.exp(np.array(X) / 3)}, NoMaximumError, "fits y exactly.*scatter shrinks to 0"),
        ("y ~ C(x)", "normal", {"y": W}, NoMaximumError, "as many coefficients as rows"),
        ("y ~ g * x * w", "normal", {"y": W}, NotIdentifiedError, "12 coefficients but only 6"),
        ("y ~ x + c", "normal", {"y": W, "c": [0.3, 0.1 + 0.2] * 3}, NotIdentifiedError, "c is the same in every row"),
        ("y ~ x + f", "normal", {"y": W, "f": [1e9 + 1.8 * x for x in X]}, NotIdentifiedError, "f can be .* from x,"),
        ("y ~ x + c", "normal", {"y": W, "c": ["u"] * 6}, NotIdentifiedError, "c is u in every row"),
        ("y ~ x", "gamma", {"y": [None, 2, 1, 0, 3, 1]}, DataError, "value of y must be above 0, but row 4 is 0"),
        ("y ~ x", "normal", {"y": [None] * 6}, DataError, "Every row lacks"),
        ("y ~ x", "normal", {"y": W, "x": [1e-200 * x for x in X]}, DataError, "smaller units"),
        ("y ~ x", "logistic", {"y": np.arange(len(W)) % 2}, DataError, "choose binomial"),
    ],
)
def test_refusals(formula, family, columns, error, words):
    with pytest.raises(error, match=words):
        mlecore.regress(formula, {"x": X, "w": W, "g": G} | columns, family)


@pytest.mark.parametrize("seed", range(40))
def test_separation_is_reported_exactly_when_it_exists(seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 6, (9, 2))
    y = 1 * (rng.random(9) < special.expit(points @ [1, -1]))
    # A maximum exists exactly when positive weights on the rows can balance the successes against the failures.
    signed = np.column_stack([np.ones(9), points]) * (2 * y - 1)[:, None]
    exists = optimize.linprog(np.zeros(9), A_eq=signed.T, b_eq=np.zeros(3), bounds=(1, None)).success
    frame = {"y": y, "a": points[:, 0] + 1.7e9, "b": points[:, 1] * 1e-9}
    if exists:
        assert mlecore.regress("y ~ a + b", frame, "binomial").status == "ok"
    else:
        with pytest.raises(NoMaximumError) as refusal:
            mlecore.regress("y ~ a + b", frame, "binomial")
        assert refusal.value.topic == "separation"


def test_a_large_design_is_not_copied():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"g": rng.integers(0, 60, 100_000), "year": rng.uniform(2000, 2020, 100_000)})
    frame["y"] = rng.poisson(2, 100_000)
    tracemalloc.start()
    fit = mlecore.regress("y ~ C(g) + year", frame, "poisson")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * fit.regression.X.nbytes


@every_family
def test_a_design_built_in_blocks_gives_the_same_fit(family, monkeypatch):
    frame = simulated(family, 200)[0].assign(h=np.arange(200) % 5)
    kept = mlecore.regress("y ~ C(h) * x", frame, family)
    monkeypatch.setattr("mlecore.models.table.MOST_CELLS_KEPT", 0)
    monkeypatch.setattr("mlecore.models.basis._STORED_BYTES", 0)
    lazy = mlecore.regress("y ~ C(h) * x", frame, family)
    assert not isinstance(lazy.regression.X, np.ndarray)
    assert np.array_equal(lazy.regression.X, kept.regression.X)
    assert lazy.predict().to_numpy() == pytest.approx(kept.predict().to_numpy())
    smaller = mlecore.regress("y ~ x", frame, family)
    assert mlecore.lr_test(smaller, lazy).pvalue == pytest.approx(mlecore.lr_test(smaller, kept).pvalue)


def test_one_huge_count_does_not_hide_overdispersion_in_a_long_table():
    counts = np.random.default_rng(0).negative_binomial(2, 0.4, 800)
    frame = pd.DataFrame({"y": [*counts, 10**6], "odd": [0] * 800 + [1]})
    size = mlecore.regress("y ~ odd", frame, "negative_binomial").params["size"]
    assert size == pytest.approx(mlecore.fit("negative_binomial", counts).params["size"], rel=0.02)


def test_many_threads_get_the_answers_that_one_does():
    def work(family):
        return fitted(family, simulated(family)[0]).confint().to_numpy().tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, [*REGRESSIONS] * 3)) == [work(family) for family in REGRESSIONS] * 3
