"""The classical least-squares table for a normal regression, as R's `summary(lm(...))` gives it."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtr

from mlecore.errors import DataError
from mlecore.inference.fit import Fit


@dataclass(frozen=True)
class LeastSquares:
    """`table` has the columns estimate, se, t and p. `df` is the residual degrees of freedom.

    R² and F compare the model with the intercept alone, or with zero if it has none; F is NaN if that is the model.
    """

    table: pd.DataFrame
    r_squared: float
    adj_r_squared: float
    f: float
    f_df: tuple[int, int]
    f_pvalue: float
    residual_se: float
    df: int


def least_squares(fit: Fit) -> LeastSquares:
    """A normal regression's classical table.

    Examples
    --------
    >>> round(least_squares(mlecore.regress("y ~ x", {"x": [1, 2, 3], "y": [1, 3, 2]})).r_squared, 2)
    0.25
    """
    linear, model = fit.regression, fit.built_in
    if not model.family.least_squares:
        raise DataError("The least-squares table belongs to normal regression. Fit with the normal family.")
    if not model.least_squares:
        raise DataError(
            "Least squares gives the maximum only for exact, untruncated values, the identity link and one unknown "
            "sigma. Use the fit’s own summary."
        )
    fit.trust_model("the least-squares table")
    n, k, intercept = model.n, linear.k, linear.basis.intercept
    if n <= k:
        raise DataError("The weights total no more than the number of coefficients. Give frequencies, not shares.")
    df, tested = n - k, k - intercept
    estimates, se = fit.params.iloc[:k], fit.se.iloc[:k] * math.sqrt(n / df)
    t = estimates / se
    table = pd.DataFrame({"estimate": estimates, "se": se, "t": t, "p": 2 * stdtr(df, -np.abs(t))})

    unexplained = n * float(fit.theta[-1]) ** 2
    target = model.y if linear.offset is None else model.y - linear.offset
    if intercept:
        target = target - target[0]
        target = target - np.average(target, weights=model.weights)
    total = float(model.weights @ target**2)
    explained = max(total - unexplained, 0.0) if tested else 0.0
    r_squared = explained / total
    f = explained / tested / (unexplained / df) if tested else math.nan
    adjusted = 1 - (1 - r_squared) * (n - intercept) / df
    return LeastSquares(
        table, r_squared, adjusted, f, (tested, df), float(fdtrc(tested, df, f)), math.sqrt(unexplained / df), df
    )
