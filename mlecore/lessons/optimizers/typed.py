"""Fits a log-density that a visitor has typed as arithmetic in y and one or two parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlecore.charts.landscape import Landscape
from mlecore.errors import DataError
from mlecore.expressions import arithmetic
from mlecore.expressions.graph import Node, evaluate
from mlecore.expressions.rewriting import with_stable_logs
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.inference.mle import Bounds, domains_of
from mlecore.models.recorded import Recorded
from mlecore.models.typed.build import Draft
from mlecore.models.typed.solver import TypedSolver
from mlecore.models.typed.statement import parsed_freely

MAX_LENGTH = 200
MAX_DISTINCT = 2000
_MOST_SECONDS = 4
#: The column of frequencies. No parameter can have this name without backquotes.
_TIMES = "how often"


@dataclass(frozen=True)
class Density:
    formula: arithmetic.Arithmetic
    names: tuple[str, ...]

    @cached_property
    def graph(self) -> Node:
        return with_stable_logs(self.formula.graph, self.names)

    def term(self, row: Mapping[str, Any], *values: Any) -> Any:
        with np.errstate(all="ignore"):
            return evaluate([self.graph], {"y": row["y"], **dict(zip(self.names, values, strict=True))})[0]


@dataclass(frozen=True)
class TypedFit:
    fit: Fit
    landscape: Landscape
    whole: bool
    """Whether the formula reads as probabilities of whole numbers, and not as a density."""


def parse_density(text: str) -> Density:
    if len(text) > MAX_LENGTH:
        raise DataError(f"A log-density may have {MAX_LENGTH} characters, and this has {len(text):,}. Shorten it.")
    formula = parsed_freely(text)
    names = tuple(name for name in formula.names if name != "y")
    if "y" not in formula.names:
        raise DataError("The log-density must use y, which stands for one observation, as in log(rate) - rate*y.")
    if not names:
        raise DataError("There is no parameter to estimate. Any name but y and pi is one, as in log(rate) - rate*y.")
    if len(names) > 2:
        raise DataError(
            f"This has {len(names)} parameters, {listed(names)}, and the picture has room for two. Check the spelling, "
            "write products with *, or put a number in place of one."
        )
    return Density(formula, names)


def fit_density(density: Density, y: np.ndarray, bounds: Bounds) -> TypedFit:
    values, counts = np.unique(y, return_counts=True)
    if len(values) > MAX_DISTINCT:
        raise DataError(
            f"A typed log-density is fitted to at most {MAX_DISTINCT:,} different values, and these data have "
            f"{len(values):,}. Round them, or use mlecore.model in Python, which has no limit."
        )
    rows, weights = {"y": values}, counts.astype(float)
    draft = Draft(f"y ~ logpdf({density.formula.text})", rows | {_TIMES: weights}, None, Recorded(weights=_TIMES))
    model = draft.model(None, None, domains_of(bounds, density.names))
    fit = Fit(TypedSolver(model, seconds=_MOST_SECONDS))
    cov = fit.cov.to_numpy() if fit.status == "ok" else None
    if not abs(fit.loglik) < 1e12:
        raise DataError(
            f"The log-likelihood is {number(fit.loglik)} at best, so rounding swamps its shape. Rescale the data, "
            "or add a parameter for their spread."
        )
    # A formula such as y*log(p) is NaN on its bound, so the picture's peak stands a hair inside.
    inward = [parameter.domain.from_free(0.0) for parameter in fit.model.parameters]
    peak = tuple(np.where(fit.model.on_edge(fit.theta), np.nextafter(fit.theta, inward), fit.theta).tolist())
    landscape = Landscape(fit.model.parameters, density.term, rows, weights).topped(peak, fit.loglik, cov)
    return TypedFit(fit, landscape, model.family.discrete)
