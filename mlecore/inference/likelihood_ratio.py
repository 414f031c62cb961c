"""The likelihood ratio test between two nested fits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from mlecore.errors import DataError
from mlecore.inference.fit import Fit
from mlecore.models.model import Model
from mlecore.models.observations import Observations
from mlecore.models.predictors import Linear

_SAME_ROWS = "Leave out the rows with a missing value in either model's columns, and fit both again."


@dataclass(frozen=True)
class LikelihoodRatioTest:
    """If `on_edge`, the p-value comes from an equal mixture of χ² with `df` and `df` − 1 degrees of freedom."""

    statistic: float
    df: int
    pvalue: float
    on_edge: bool = False


def lr_test(smaller: Fit, larger: Fit) -> LikelihoodRatioTest:
    """Test `smaller` against `larger`, which must contain it and be fitted to the same data.

    Examples
    --------
    >>> hours = [3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487]
    >>> round(mlecore.lr_test(mlecore.fit("exponential", hours), mlecore.fit("gamma", hours)).pvalue, 2)
    0.29
    """
    if smaller.n and larger.n and smaller.n != larger.n:
        raise DataError(f"The fits used different rows: {smaller.n:,} and {larger.n:,} of them. {_SAME_ROWS}")
    if have_rows := smaller.has_rows and larger.has_rows:
        _check_same_data(smaller.built_in.observations, larger.built_in.observations)
    df = len(larger.theta) - len(smaller.theta)
    if df < 0:
        raise DataError("The first fit has more parameters than the second. Give the smaller model first.")
    if df == 0:
        raise _not_nested("they have the same number of parameters")
    on_edge = have_rows and _nested_on_edge(smaller.built_in, larger.built_in)
    statistic, noise = 2 * (larger.loglik - smaller.loglik), 1e-10 + 1e-13 * abs(larger.loglik)
    if statistic < -1e4 * noise:
        raise _not_nested("the larger one fits worse")
    if statistic < noise:
        return LikelihoodRatioTest(0.0, df, 1.0, on_edge)
    pvalue = chdtrc(df, statistic)
    if on_edge:
        pvalue = (pvalue + (chdtrc(df - 1, statistic) if df > 1 else 0.0)) / 2
    return LikelihoodRatioTest(statistic, df, float(pvalue), on_edge)


def _check_same_data(small: Observations, large: Observations) -> None:
    same_values = np.array_equal(small.y, large.y)
    if (not same_values or (small.dropped and large.dropped)) and set(small.rows) != set(large.rows):
        raise DataError(f"The fits used different rows. {_SAME_ROWS}")
    if not same_values:
        raise DataError(
            "The fits have different responses, or their rows are in a different order, so their likelihoods cannot be "
            "compared. Fit both to the same column of the same table."
        )
    if np.any(small.trials != large.trials):
        raise DataError("The fits have different numbers of trials. Give both the same trials.")


def _nested_on_edge(small: Model, large: Model) -> bool:
    """Whether `small` lies on the edge of `large`. Raises if it does not lie in it at all."""
    inner, outer = small.family, large.family
    if inner != outer and inner.name not in outer.special_cases:
        raise _not_nested(f"the {inner.adjective} family is not a special case of the {outer.adjective}")
    ones = np.ones((small.n, 1))
    X, offset = (small.regression.X, small.regression.offset) if small.regression else (ones, None)
    larger_offset = large.regression.offset if large.regression else None
    shift = np.zeros(small.n) + (0 if offset is None else offset) - (0 if larger_offset is None else larger_offset)
    if not all(_spans(large.regression, X[:, j]) for j in range(X.shape[1])):
        raise _not_nested("the smaller one has a term that the larger one lacks")
    if shift.any() and not _spans(large.regression, shift):
        raise _not_nested("their offsets differ")
    return outer.special_cases.get(inner.name, False)


def _spans(linear: Linear | None, column: np.ndarray) -> bool:
    if not linear:
        return bool(np.ptp(column) == 0)
    if any(np.array_equal(column, linear.X[:, j]) for j in np.flatnonzero(linear.X[-1] == column[-1])):
        return True
    coefficients, residuals = linear.basis.least_squares(column)
    rounding = 1e-13 * (np.linalg.norm(column) + np.abs(coefficients) @ linear.basis.lengths)
    return bool(np.linalg.norm(residuals) <= rounding + 1e-9 * np.linalg.norm(column - column.mean()))


def _not_nested(reason: str) -> DataError:
    return DataError(f"The models are not nested: {reason}. Compare them by AIC instead.")
