"""Fits whose answers were worked out elsewhere. See tests/cases/README.md."""

import json
import math
from pathlib import Path

import pandas as pd
import pytest

import mlecore

CASES = [
    case
    for file in sorted((Path(__file__).parents[1] / "cases").glob("*.json"))
    if file.name != "files.json"
    for case in json.loads(file.read_text())
]
ERRORS = {
    "error": mlecore.DataError,
    "no_maximum": mlecore.NoMaximumError,
    "not_identified": mlecore.NotIdentifiedError,
}
WORDS = {
    "product-of-two-constants": "Many values of a and b fit equally well",
    "logistic-complete-separation": r"^x splits .*\(complete separation\)",
    "logistic-quasi-separation": "Where g is c, y has only successes",
    "cauchy-majority-tied": "6 of the 10 values equal 3",
    "normal-perfect-fit": "fits y exactly",
    "poisson-collinear-total": "total can be worked out exactly from a and b",
    "weibull-zero-value": "above 0, but row 2 is 0",
    "poisson-non-integer-counts": "whole number.*row 1 is 0.5",
    "binomial-counts-without-trials": "no number of trials.*row 4 is 3",
    "nothing-failed": "Every value is censored",
    "only-the-last-failed": "One value, 98, agrees with every row",
    "upper-below-lower": "Row 2, from 5 to 4, has its ends the wrong way round",
    "value-outside-truncation": "Row 1, 0, could not have been recorded",
    "negative-weight": "weight.*row 2 is −1",
}


def fitted(case):
    options = case.get("options") or {}
    if case["call"] == "model":
        return mlecore.model(case["formula"], case["data"], **options)
    if case["call"] == "regress":
        return mlecore.regress(case["formula"], pd.DataFrame(case["data"]), family=case["family"], **options)
    return mlecore.fit(case["family"], case["y"], **options)


def cases(refused):
    return [pytest.param(case, id=case["id"]) for case in CASES if (case["expect"]["status"] in ERRORS) == refused]


@pytest.mark.parametrize("case", cases(refused=False))
def test_fit_matches(case):
    fit, expect = fitted(case), case["expect"]
    se = expect.get("se", {})
    assert fit.status == expect["status"]
    assert fit.n == expect.get("n", fit.n)
    assert fit.loglik == pytest.approx(expect["loglik"], rel=1e-7, abs=1e-7)
    for name, value in expect["params"].items():
        allowed = max(1e-4 * se[name], 4 * math.ulp(value)) if name in se else 1e-6 * abs(value)
        assert fit.params[name] == pytest.approx(value, abs=allowed)
    for name, value in se.items():
        assert fit.se[name] == pytest.approx(value, rel=1e-4, abs=0)
    intervals = fit.confint(method="profile")
    assert ((intervals.lower <= fit.params) & (fit.params <= intervals.upper)).all()
    for name, ends in expect.get("confint", {}).items():
        assert list(intervals.loc[name]) == pytest.approx(ends, abs=1e-3 * se[name])
    for wanted in expect.get("derived", []):
        found = fit.derive(wanted["expression"])
        assert (found.estimate, found.se) == pytest.approx((wanted["estimate"], wanted["se"]), abs=1e-4 * wanted["se"])
        assert [found.lower, found.upper] == pytest.approx(wanted["confint"], abs=1e-3 * wanted["se"])


@pytest.mark.parametrize("case", cases(refused=True))
def test_refusal_names_the_cause(case):
    with pytest.raises(ERRORS[case["expect"]["status"]], match=WORDS[case["id"]]):
        fitted(case)
