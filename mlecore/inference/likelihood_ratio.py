"""The likelihood ratio test between two nested fits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from mlecore.errors import DataError
from mlecore.inference.fit import Fit
from mlecore.inference.nesting import SAME_ROWS, check_same_data, edges_between, not_nested, spans
from mlecore.inference.replicates import Draws, simulable
from mlecore.models.base import Maximum
from mlecore.models.typed.solver import TypedSolver
from mlecore.models.typed.starts import Starts


@dataclass(frozen=True)
class LikelihoodRatioTest:
    """If `on_edge`, the p-value comes from an equal mixture of χ² with `df` and `df` − 1 degrees of freedom.

    Where no χ² rule holds, it comes instead from this many `replicates`, simulated from the smaller fit.
    """

    statistic: float
    df: int
    pvalue: float
    on_edge: bool = False
    replicates: int = 0


def lr_test(smaller: Fit, larger: Fit, *, replicates: int = 199, seed: int = 0) -> LikelihoodRatioTest:
    """Test `smaller` against `larger`, which must contain it and be fitted to the same data.

    Parameters
    ----------
    smaller, larger : Fit
    replicates, seed : int
        For a test that must be simulated, such as that of a mixture's number of components.

    Examples
    --------
    >>> hours = [3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487]
    >>> round(mlecore.lr_test(mlecore.fit("exponential", hours), mlecore.fit("gamma", hours)).pvalue, 2)
    0.29
    """
    for fit in (smaller, larger):
        fit.trust_model("a likelihood ratio test")
    if smaller.n and larger.n and smaller.n != larger.n:
        raise DataError(f"The fits used different rows: {smaller.n:,} and {larger.n:,} of them. {SAME_ROWS}")
    if have_rows := smaller.has_rows and larger.has_rows:
        check_same_data(smaller.built_in.observations, larger.built_in.observations)
    df = len(larger.theta) - len(smaller.theta)
    if df < 0:
        raise DataError("The first fit has more parameters than the second. Give the smaller model first.")
    if df == 0:
        raise not_nested("they have the same number of parameters")
    edges = edges_between(smaller.built_in, larger.built_in) if have_rows else 0
    if have_rows and (smaller.built_in.text or larger.built_in.text) and is_nested(smaller, larger) is False:
        raise not_nested("the larger one’s curve cannot take the shape of the smaller one’s")
    # A larger model that fits worse is on a lower peak, if it is nested.
    for point in embeddings(smaller, larger) if smaller.loglik > larger.loglik else ():
        larger.meet(point)
    statistic, noise = 2 * (larger.loglik - smaller.loglik), 1e-10 + 1e-13 * abs(larger.loglik)
    if statistic < -1e4 * noise and edges < 2:
        raise not_nested("the larger one fits worse")
    if statistic < noise:
        return LikelihoodRatioTest(0.0, df, 1.0, edges > 0)
    if edges > 1:
        simulated = _simulated_statistics(smaller, larger, replicates, seed)
        pvalue = (1 + np.count_nonzero(simulated >= statistic)) / (1 + simulated.size)
        return LikelihoodRatioTest(statistic, df, float(pvalue), True, simulated.size)
    pvalue = chdtrc(df, statistic)
    if edges:
        pvalue = (pvalue + (chdtrc(df - 1, statistic) if df > 1 else 0.0)) / 2
    return LikelihoodRatioTest(statistic, df, float(pvalue), edges > 0)


def embeddings(smaller: Fit, larger: Fit) -> list[Maximum]:
    """Points of the larger model at which it may be the smaller fit: its other parameters at 0, at 1, or as fitted."""
    given = (smaller.built_in.fixed if smaller.has_rows else {}) | smaller.params.to_dict()
    given |= {f"{name}.Intercept": value for name, value in given.items()}
    points = (
        [given.get(name, own if usual is None else usual) for name, own in larger.params.items()]
        for usual in (0.0, 1.0, None)
    )
    return [Maximum(np.array(values), larger.model.loglik(values)) for values in points]


def is_nested(smaller: Fit, larger: Fit) -> bool | None:
    """Whether the larger model, where one is typed, can reproduce the smaller fit; None if that cannot be told."""
    if any(abs(point.loglik - smaller.loglik) < 1e-6 for point in embeddings(smaller, larger)):
        return True
    small, large = smaller.built_in, larger.built_in
    if not (small.family.plain.link and small.family.plain.link is large.family.plain.link):
        return None
    with np.errstate(all="ignore"):
        centres = small.family.plain.to_centre(*small.family.arguments(*small.arguments(smaller.theta)))[0]
        if large.text:
            return Starts(large, {}).reproduces(centres)
        linear = large.regression
        eta = linear.link.forward(centres) - (0 if linear.offset is None else linear.offset) if linear else centres
        return spans(linear, np.zeros(small.y.size) + eta)


def _simulated_statistics(smaller: Fit, larger: Fit, replicates: int, seed: int) -> np.ndarray:
    """NaN where the larger model has no peak, which is no evidence for it."""
    try:
        draws = Draws.checked(smaller.built_in, smaller.theta, replicates, seed)
    except DataError as error:
        cause = "The χ² rule does not hold between these models, so the test must be simulated."
        raise DataError(f"{cause} {error} Or compare the fits by AIC or BIC.") from None
    small, model = draws.fitted(draws.model, smaller.theta), simulable(larger.built_in)
    if not model.text:
        return 2 * (draws.fitted(model, larger.theta).loglik - small.loglik)
    # Chance may put a curve's best anywhere, so each sample gets the whole search.
    heights = [TypedSolver(model.with_values(y)).supremum() for _, block in draws.blocks() for y in block]
    return 2 * (heights - small.loglik)
