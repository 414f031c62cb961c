"""Models written in one line, against SciPy and against the built-in models that they can imitate."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import mlecore
from mlecore import DataError, NoMaximumError, NotIdentifiedError, model
from mlecore.families import FAMILIES

HOURS = {"t": [3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487], "seen": [1] * 9 + [0] * 3}
WEIBULL = "t ~ logpdf(log(k / s) + (k - 1) * log(t / s) - (t / s)^k)"
HILL = "y ~ normal(mu = bottom + (top - bottom) / (1 + (dose / half)^hill))"


@pytest.fixture(scope="module")
def table():
    rng, dose = np.random.default_rng(0), np.repeat([0, 0.1, 0.3, 1, 3, 10, 30, 100.0], 6)
    x = rng.normal(size=48)
    columns = {
        "dose": dose,
        "x": x,
        "g": list("ab") * 24,
        "y": 10 + 80 / (1 + (dose / 3) ** 1.3) + rng.normal(0, 3, 48),
        "count": rng.poisson(20 * dose / (2 + dose)),
        "life": np.exp(1 + x / 2) * rng.weibull(2, 48),
        "seen": rng.random(48) < 0.8,
        "times": rng.integers(1, 4, 48),
    }
    return pd.DataFrame(columns)


CURVES = {
    "a * x / (b + x)": (lambda x, a, b: a * x / (b + x), [20, 2]),
    "c + a * exp(-b * x)": (lambda x, c, a, b: c + a * np.exp(-b * x), [5, 20, 0.4]),
    "a / (1 + exp((m - x) / s))": (lambda x, a, m, s: a / (1 + np.exp((m - x) / s)), [30, 6, 0.8]),
    "a * exp(-b * exp(-c * x))": (lambda x, a, b, c: a * np.exp(-b * np.exp(-c * x)), [30, 6, 0.6]),
    "a * (exp(-b * x) - exp(-c * x))": (lambda x, a, b, c: a * (np.exp(-b * x) - np.exp(-c * x)), [40, 0.2, 2]),
    "a * pnorm((x - m) / s)": (lambda x, a, m, s: a * stats.norm.cdf(x, m, s), [25, 4, 1.5]),
    "a * atan(b * x) + c * tan(x / r)": (lambda x, a, b, c, r: a * np.arctan(b * x) + c * np.tan(x / r), [9, 2, 4, 7]),
    "a * exp(-b * x) * cos(w * x)": (lambda x, a, b, w: a * np.exp(-b * x) * np.cos(w * x), [20, 0.2, 3]),
}


@pytest.mark.parametrize(("across", "up"), [(1, 1), (1e-7, 1e5), (1e6, 1e-8)])
@pytest.mark.parametrize("text", CURVES)
def test_a_curve_needs_no_start_in_any_units(text, across, up):
    rng, (curve, truth) = np.random.default_rng(1), CURVES[text]
    x = rng.uniform(0, 10, 80)
    y = curve(x, *truth) + rng.normal(0, 0.5, 80)
    residuals = y - curve(x, *optimize.curve_fit(curve, x, y, truth)[0])
    fit = model(f"y ~ normal(mu = {text})", {"x": across * x, "y": up * y})
    sigma = up * np.sqrt(np.mean(residuals**2))
    assert fit.loglik == pytest.approx(stats.norm.logpdf(up * residuals, 0, sigma).sum(), abs=1e-5)


@pytest.mark.parametrize("search", [False, True])
def test_many_rows_are_fitted_on_them_all(search):
    rng, (curve, truth) = np.random.default_rng(2), CURVES["a * x / (b + x)"]
    x = rng.uniform(0, 10, 20_000)
    y = rng.normal(curve(x, *truth), 3)
    fit = model("y ~ normal(mu = a * x / (b + x))", {"x": x, "y": y}, start={"a": 5, "b": 1}, search=search)
    expected, cov = optimize.curve_fit(curve, x, y, truth)
    assert fit.theta[:2] == pytest.approx(expected, rel=1e-6)
    assert fit.se.iloc[:2].to_numpy() == pytest.approx(np.sqrt(cov.diagonal()), rel=0.01)


@pytest.mark.parametrize("name", [*FAMILIES, "zero_inflated(poisson)", "hurdle(gamma)", "mixture(normal, normal)"])
def test_a_bare_family_is_that_family_s_fit(name):
    family = mlecore.families.get_family(name).out_of(np.float64(12))
    values = [0, 1, 6, 1, 0.4] if name.startswith("mixture") else [p.example for p in family.parameters]
    y, trials = family.sample(np.random.default_rng(3), 150, *values), 12 if family.needs_trials else None
    found, expected = model(f"y ~ {name}", {"y": y}, trials=trials), mlecore.fit(name, y, trials=trials)
    assert found.loglik == pytest.approx(expected.loglik, abs=1e-5)


@pytest.mark.parametrize(
    "options", [{}, {"event": "seen"}, {"weights": "times", "truncated": (0.1, None)}, {"submodels": {"shape": "g"}}]
)
def test_a_regression_written_out_is_that_regression(table, options):
    found = model("life ~ weibull(scale = exp(a + b * x))", table, **options)
    expected = mlecore.regress("life ~ x", table, "weibull", **options)
    assert (found.loglik, found.n) == pytest.approx((expected.loglik, expected.n))
    assert found.confint().values == pytest.approx(expected.confint().values, abs=1e-5)
    assert found.robust("times").se.values == pytest.approx(expected.robust("times").se.values, rel=1e-5)
    new = {"x": [-1, 2], "g": ["a", "b"]}
    for of in ("mean", "quantile(0.9)", "above(3)"):
        assert found.predict(new, of=of).values == pytest.approx(expected.predict(new, of=of).values, rel=1e-5)
    ours, theirs = (fit.derive("median", at={"x": 1, "g": "b"}) for fit in (found, expected))
    assert (ours.lower, ours.upper) == pytest.approx((theirs.lower, theirs.upper), rel=1e-5)


def test_a_bootstrap_is_that_of_the_same_regression(table):
    found, expected = model("count ~ poisson(exp(a + b * x))", table), mlecore.regress("count ~ x", table, "poisson")
    ends = (fit.confint(method="bootstrap", replicates=99).values for fit in (found, expected))
    assert next(ends) == pytest.approx(next(ends), abs=1e-5)


def test_a_dose_of_0_has_no_slope_to_spoil(table):
    def hill(dose, bottom, top, half, power):
        return bottom + (top - bottom) / (1 + (dose / half) ** power)

    assert model(HILL, table).theta[:4] == pytest.approx(
        optimize.curve_fit(hill, table["dose"], table["y"], [10, 90, 3, 1])[0], rel=1e-4
    )
    text = "count ~ poisson(lambda = top * dose / (half + dose))"
    whole, dosed = model(text, table), model(text, table[table["dose"] > 0])
    assert whole.confint().values == pytest.approx(dosed.confint().values)


def test_parameters_may_be_fixed_bounded_or_written_in_each_other(table):
    line = model("y ~ normal(a + b * dose)", table, bounds={"b": (0, None)})
    assert (line.status, *line.theta) == (
        "boundary",
        pytest.approx(table["y"].mean()),
        0,
        pytest.approx(table["y"].std(ddof=0)),
    )
    assert model("y ~ normal(a + b * dose)", table, fixed={"b": 0}).loglik == pytest.approx(line.loglik)
    relative = model("y ~ normal(mu = m, sigma = cv * mu)", table)
    assert relative.params["cv"] == pytest.approx(stats.variation(table["y"]))


def test_a_top_on_a_corner_is_found():
    x, y = np.arange(9.0), [0.1, -0.1, 0.1, 0, -0.6, 1.1, 1.9, 3.1, 3.9]
    fit = model("y ~ normal(mu = a + b * max(x - knot, 0))", {"x": x, "y": y})

    def misses(knot):
        return np.linalg.lstsq(np.c_[x**0, np.maximum(x - knot, 0)], y)[1][0]

    best = min(map(misses, np.linspace(1, 7, 6001)))
    assert 9 * fit.params["sigma"] ** 2 == pytest.approx(best, rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"event": "seen"}])
def test_a_typed_density_has_all_that_its_family_has(options):
    found = model(WEIBULL, HOURS, **options)
    expected = mlecore.fit("weibull", HOURS["t"], event=HOURS["seen"] if options else None)
    assert [*found.theta, *found.se] == pytest.approx([*expected.theta, *expected.se], rel=1e-6)
    for text in ("mean", "quantile(0.9)", "above(200)"):
        ours, theirs = (fit.derive(text, method="wald") for fit in (found, expected))
        assert (ours.estimate, ours.se) == pytest.approx((theirs.estimate, theirs.se), rel=1e-5)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("-log(pi * s) - log1p(((y - m) / s)^2)", stats.cauchy(1e4, 0.1)),
        ("(a - 1) * log(y) + (b - 1) * log(1 - y) - lbeta(a, b)", stats.beta(0.7, 3)),
        ("y * log(m) - m - log(y!)", stats.poisson(4)),
        ("log(p) + (y - 1) * log(1 - p)", stats.geom(0.2)),
        ("y * log(p) + (1 - y) * log(1 - p)", stats.bernoulli(0.3)),
    ],
)
def test_a_typed_density_finds_its_own_support_and_draws_from_it(text, truth):
    fit = model(f"y ~ logpdf({text})", {"y": truth.rvs(300, random_state=0)})
    fitted = truth.dist(*fit.params[sorted(fit.model.names)])
    family, shares = fit.built_in.family, np.array([0.01, 0.4, 0.98])
    assert family.quantile(shares, *fit.theta) == pytest.approx(fitted.ppf(shares), rel=1e-6)
    drawn = mlecore.simulate(fit, replicates=100).estimates
    assert drawn.std().values == pytest.approx(fit.se.values, rel=0.3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("r * exp(-r * t)", "its log is needed"),
        ("r * t - log(r)", "Change its sign"),
        ("-(t - m)^2 / (2 * s^2) - log(2 * pi) / 2", r"Add − log\(s\)\.$"),
        ("-(t - m)^2 / (2 * s^2) - log(s)", r"constant is missing\. Add − 0\.918939"),
        ("a * log(b) + (a - 1) * log(t) - b * t", r"Add − lgamma\(a\)"),
        ("(a - 1) * log(t) - b * t - lgamma(a)", r"Add \+ a\*log\(b\)"),
        ("t * log(m) - m", r"Add − lfactorial\(y\)"),
        ("-sqrt(t * r)", "Add . log.r. − 0.693147"),
        ("-r * t^3", "must total 1"),
        ("log(-t) + a", "not a finite number at the value 3"),
    ],
)
def test_a_density_that_does_not_total_1_is_told_why(text, words):
    with pytest.raises(DataError, match=words):
        model(f"t ~ logpdf({text})", HOURS)


def test_a_density_neither_overflows_nor_underflows():
    y = np.random.default_rng(0).gamma(900, 2, 50)
    fit = model("y ~ logpdf(log(b^a / gamma(a) * y^(a - 1) * exp(-b * y)))", {"y": y})
    assert fit.params["a"] == pytest.approx(stats.gamma.fit(y, floc=0)[0], rel=1e-5)
    y = np.r_[-1, 0, 1, 60, 499, 500, 501]
    text = "y ~ logpdf(log(w * exp(-(y - a)^2 / 2) + (1 - w) * exp(-(y - b)^2 / 2)) - log(2 * pi) / 2)"
    assert sorted(model(text, {"y": y}).params[["a", "b"]]) == pytest.approx([15, 500])


def test_the_fit_says_how_it_read_each_name(table):
    assert (
        model(HILL, table).notes[0] == "Taken as columns: dose. Taken as parameters: bottom, top, half, hill and sigma."
    )
    assert "Did you mean the column dose by Dose?" in model("y ~ normal(mu = Dose)", table).notes[1]
    with pytest.raises(NotIdentifiedError, match="Did you mean the column dose by dosee"):
        model("y ~ normal(mu = a + b * dosee)", table)


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("y ~ a + b * x", DataError, "one family with its parameters"),
        ("y = normal(a)", DataError, "a ~ after the response"),
        ("y ~ normal(mu = a + b * x", DataError, "never closed"),
        ("y ~ normal(loc = a)", DataError, "It has mu and sigma"),
        ("y ~ normal(mu = a + y)", DataError, "y is the response"),
        ("y ~ normal(mu = sigma, sigma = mu)", DataError, "in terms of the other"),
        ("y ~ normal(mu = a + b * g)", DataError, "submodels="),
        ("y ~ normal(mu = a + b * (x > change))", DataError, "only in steps as change moves"),
        ("y ~ normal(mu = x, sigma = 1)", DataError, "no parameter to estimate"),
        ("y ~ normal(mu = __import__('os').getpid())", DataError, "cannot be used"),
        (f"y ~ normal(mu = {' + '.join(f'b{i} * x^{i}' for i in range(30))})", DataError, "limit is 30"),
        (f"y ~ normal(mu = a{' ' * 2000})", DataError, "limit is 2,000"),
        ("y ~ normal(mu = a * exp(b + c * x))", NotIdentifiedError, "a and b fit equally"),
        ("y ~ normal(sigma = sqrt(a + b))", NotIdentifiedError, "a and b fit equally"),
        ("dose ~ normal(mu = a + b * x + c * times, sigma = -1)", NoMaximumError, "every row is possible"),
    ],
)
def test_a_slip_is_named(table, text, error, words):
    with pytest.raises(error, match=words):
        model(text, table)


def test_what_has_no_maximum_is_refused():
    x = np.arange(1.0, 7)
    with pytest.raises(NoMaximumError, match="spread shrinks to 0"):
        model("y ~ normal(mu = a + b * x)", {"x": x, "y": 1 + 2 * x})
    with pytest.raises(NoMaximumError, match="a and b grew without limit"):
        model("y ~ normal(mu = a * x / (b + x))", {"x": x, "y": x**1.1}, bounds={"b": (0, None)})


def test_a_search_that_runs_out_of_time_says_so(table):
    with pytest.raises(NoMaximumError, match="give a start with search=False"):
        model(HILL, table, seconds=-1)


def test_nested_curves_get_the_chi_square_rule_only_where_it_holds(table):
    full, simple = model(HILL, table), model(HILL, table, fixed={"hill": 1})
    test = mlecore.lr_test(simple, full)
    assert test.pvalue == pytest.approx(stats.chi2.sf(2 * (full.loglik - simple.loglik), 1))
    assert mlecore.profile_test(full, {"hill": 1}).statistic == pytest.approx(test.statistic)
    # With no wave its frequency means nothing, and noise always has some best one.
    flat, wave = (model(f"x ~ normal(mu = {text})", table) for text in ("a", "a + b * sin(w * y)"))
    test = mlecore.lr_test(flat, wave, replicates=19)
    assert stats.chi2.sf(test.statistic, 2) < 0.02 < 0.2 < test.pvalue


@pytest.mark.parametrize("kind", ["curve", "surface", "profile", "check"])
def test_a_typed_fit_can_be_drawn(table, kind):
    assert model("count ~ poisson(top * dose / (half + dose))", table).plot(kind).to_dict()["datasets"]


BUMP = "y ~ normal(mu = b + A * exp(-(x - m)^2 / (2 * s^2)))"


def bump(x, b, A, m, s):
    return b + A * np.exp(-((x - m) ** 2) / (2 * s**2))


def height_from(curve, x, y, truth):
    residuals = y - curve(x, *optimize.curve_fit(curve, x, y, truth)[0])
    return stats.norm.logpdf(residuals, 0, np.sqrt(np.mean(residuals**2))).sum()


@pytest.mark.parametrize("search", [False, True])
def test_a_start_on_a_narrow_peak_is_not_lost_among_many_rows(search):
    x, truth = np.linspace(0, 1000, 20_000), {"b": 10, "A": 8, "m": 437.3, "s": 0.5}
    y = bump(x, **truth) + np.random.default_rng(1).normal(size=x.size)
    fit = model(BUMP, {"x": x, "y": y}, start=truth, search=search)
    assert fit.loglik == pytest.approx(height_from(bump, x, y, [*truth.values()]))


def bumps(x, *values):
    return sum(bump(x, 0, *values[at : at + 3]) for at in range(0, len(values), 3))


def light(x, a, P, t, R):
    return (a * x + P - np.sqrt((a * x + P) ** 2 - 4 * t * a * x * P)) / (2 * t) - R


HARD = {
    "narrow": (BUMP, bump, np.linspace(0, 100, 2000), [10, 8, 43.73, 0.1], 1),
    "weak": (BUMP, bump, np.linspace(0, 100, 20_000), [10, 0.5, 40, 10], 1),
    "tides": (
        "y ~ normal(c + A * sin(2 * pi * x / P + p))",
        lambda x, c, A, P, p: c + A * np.sin(2 * np.pi * x / P + p),
        np.arange(1440.0),
        [1, 2, 12.42, 1],
        0.3,
    ),
    "a parameter called e": (
        "y ~ normal(c + (d - c) / (1 + (x / e)^b))",
        lambda x, c, d, e, b: c + (d - c) / (1 + (x / e) ** b),
        np.repeat([0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], 3),
        [5, 100, 0.5, 1.3],
        4,
    ),
    "rounding near 0": (
        "y ~ normal((a * x + P - sqrt((a * x + P)^2 - 4 * t * a * x * P)) / (2 * t) - R)",
        light,
        np.array([0, 25, 50, 100, 200, 400, 600, 800, 1200, 1600, 2000.0]),
        [0.05, 20, 0.8, 1.5],
        0.2,
    ),
    "five bumps": (
        f"y ~ normal({' + '.join(f'A{i} * exp(-(x - m{i})^2 / (2 * s{i}^2))' for i in range(5))})",
        bumps,
        np.linspace(0, 100, 500),
        [value for i in range(5) for value in (20 + 5 * i, 10 + 20 * i, 2)],
        1,
    ),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", HARD)
def test_a_hard_curve_is_as_high_as_a_climb_from_the_truth(name, seed):
    text, curve, x, truth, noise = HARD[name]
    y = curve(x, *truth) + np.random.default_rng(seed).normal(0, noise, x.size)
    assert model(text, {"x": x, "y": y}).loglik > height_from(curve, x, y, truth) - 1e-4


def test_a_curve_that_shares_the_family_s_spread_is_told_so(table):
    assert "sigma is both a part of your curve" in model("y ~ normal(a + sigma * x)", table).notes[1]


def test_a_density_keeps_to_the_parameters_and_values_that_make_it_one():
    y = stats.burr12(3, 0.8, scale=4e4).rvs(300, random_state=1)
    fit = model("y ~ logpdf(log(c * k / s) + (c - 1) * log(y / s) - (k + 1) * log(1 + (y / s)^c))", {"y": y})
    assert fit.loglik > stats.burr12.logpdf(y, *stats.burr12.fit(y, 3, 0.8, floc=0, scale=4e4)).sum() - 1e-6
    y = 2.5 + np.random.default_rng(0).exponential(0.4, 50)
    fit = model("y ~ logpdf(log(b) - b * (y - 2.5))", {"y": y}, truncated=(2.5, None))
    assert fit.params["b"] == pytest.approx(1 / (y.mean() - 2.5))


def test_curves_that_are_not_nested_are_not_tested(table):
    line, other = (
        model(f"y ~ normal({text})", table) for text in ("a + b * dose", "a + b * log1p(dose) + c * sqrt(dose)")
    )
    with pytest.raises(DataError, match="not nested"):
        mlecore.lr_test(line, other)
    curved = model("y ~ normal(p + q * (dose - r)^2 + s * dose^3)", table)
    assert mlecore.lr_test(mlecore.regress("y ~ dose + I(dose^2)", table), curved).df == 1
