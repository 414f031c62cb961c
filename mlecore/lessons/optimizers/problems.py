"""The hills on which the optimisers race."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from mlecore.charts import surface
from mlecore.charts.landscape import Landscape
from mlecore.charts.windows import Window
from mlecore.domains import POSITIVE
from mlecore.expressions import arithmetic
from mlecore.expressions.graph import Node, evaluate
from mlecore.families import FAMILIES, Parameter
from mlecore.optimize.search import ascend
from mlecore.tables.datasets import DATASETS

CLUSTERS = (-5.2, -4.4, -3.9, 2.8, 3.4, 3.9, 4.6, 5.5)
WAITS = (0.7, 1.2, 2.2, 3.4, 4.4, 5.1, 6.0, 7.3)

_MU, _SIGMA = FAMILIES["normal"].parameters
_LINE = (Parameter("a", "α", r"\alpha", "intercept"), Parameter("b", "β", r"\beta", "slope"))


@dataclass(frozen=True, eq=False)
class Problem:
    """A log-likelihood with the part of it to draw. The rows hold y and, for a regression, x."""

    parameters: tuple[Parameter, ...]
    family: str
    arguments: tuple[str, ...]
    """The family's parameters, as arithmetic in the problem's own. The scripts show them as they are written here."""
    rows: Mapping[str, np.ndarray]
    labels: tuple[str, str]
    """The axes of the picture of the data."""
    windows: tuple[Window, ...]
    start: tuple[float, ...]
    near_top: tuple[float, ...]
    """A point on the highest peak, from which its top is found."""
    drops: tuple[float, ...] = (3, 10, 30, 100, 300, 1000, 10_000)
    held: Mapping[str, float] = field(default_factory=dict)

    def term(self, row: Mapping[str, Any], *theta: Any) -> Any:
        return FAMILIES[self.family].logpdf(row["y"], *self._arguments_at(row, theta))

    def _arguments_at(self, row: Mapping[str, Any], theta: Sequence[Any]) -> list[Any]:
        values = {parameter.name: value for parameter, value in zip(self.parameters, theta, strict=True)}
        return evaluate(self._graphs, {**row, **self.held, **values})

    @cached_property
    def _graphs(self) -> list[Node]:
        return [arithmetic.parse(text, None).graph for text in self.arguments]

    def loglik(self, theta: np.ndarray) -> float:
        """NaN outside the parameter space, as a function written by hand would give."""
        values = theta.tolist()
        if all(p.domain.lower < value < p.domain.upper for p, value in zip(self.parameters, values, strict=True)):
            return float(self.term(self.rows, *values).sum())
        return math.nan

    def curve(self, at: Any, *theta: Any) -> Any:
        """What the parameters say about the data: a density over y, or a mean over x."""
        return self._arguments_at({"x": at}, theta)[0] if "x" in self.rows else np.exp(self.term({"y": at}, *theta))

    @cached_property
    def landscape(self) -> Landscape:
        domains, names = [p.domain for p in self.parameters], [p.name for p in self.parameters]
        top = ascend(self.loglik, np.array(self.near_top, dtype=float), domains, names, "newton")
        cov = None if top.shape is None or top.edge.any() else top.shape.covariance()
        weights = np.ones(len(self.rows["y"]))
        return Landscape(self.parameters, self.term, self.rows, weights, {}, tuple(top.point.tolist()), top.loglik, cov)

    @cached_property
    def contours(self) -> tuple[surface.Outlines, surface.Outlines]:
        return surface.surface(self.landscape, self.windows, self.drops)

    @cached_property
    def outline(self) -> tuple[np.ndarray, np.ndarray]:
        """The log-likelihood curve of a problem with one parameter."""
        return surface.curve(replace(self.landscape, cov=None), self.windows[0])


def _windows(*ends: Sequence[float]) -> tuple[Window, ...]:
    return tuple(Window(low, high) for low, high in ends)


def _rows(key: str, **columns: str) -> dict[str, np.ndarray]:
    frame = DATASETS[key].load()
    return {role: frame[column].to_numpy(dtype=float) for role, column in columns.items()}


def _normal() -> Problem:
    rows, windows = _rows("normal_sample", y="value"), _windows((20, 75), (2, 32))
    return Problem((_MU, _SIGMA), "normal", ("mu", "sigma"), rows, ("value", "density"), windows, (28, 6), (50, 9))


def _normal_from_afar() -> Problem:
    return replace(problem("normal"), windows=_windows((-15, 290), (-7, 17)), start=(0, 1))


def _log_sigma() -> Problem:
    return replace(
        problem("normal"),
        parameters=(_MU, Parameter("log_sigma", "log σ", r"\log\sigma", "")),
        arguments=("mu", "np.exp(log_sigma)"),
        windows=_windows((-8, 75), (-0.6, 4.6)),
        start=(0, 0),
        near_top=(50, 2),
    )


def _gamma() -> Problem:
    rows = {"y": _rows("rivers", y="length")["y"] / 100}
    parameters = (
        Parameter("shape", "k", "k", "shape", POSITIVE),
        Parameter("scale", "θ", r"\theta", "scale", POSITIVE),
    )
    labels, windows = ("length, in hundreds of miles", "density"), _windows((0.2, 9), (0.2, 9))
    return Problem(parameters, "gamma", ("shape", "(1 / scale)"), rows, labels, windows, (7, 6), (2.5, 2.5))


def _counts() -> Problem:
    rows = _rows("crabs", x="width", y="satellites")
    rows["x"] = (rows["x"] - 26) / 2
    labels, windows = ("(width − 26 cm) ÷ 2", "satellites"), _windows((-1.5, 2.6), (-0.9, 1.2))
    return Problem(_LINE, "poisson", ("np.exp(a + b * x)",), rows, labels, windows, (-0.8, -0.5), (1, 0.3))


def _line() -> Problem:
    rows, windows = _rows("heights_weights", x="weight", y="height"), _windows((0, 60), (-0.05, 0.5), (0.2, 6))
    labels, drops = ("weight", "height"), (10, 100, 1000, 10_000, 100_000)
    arguments = ("a + b * x", "sigma")
    return Problem((*_LINE, _SIGMA), "normal", arguments, rows, labels, windows, (10, 0, 1), (40, 0.2, 2), drops)


def _ridge() -> Problem:
    line = problem("line")
    *peak, sigma = line.landscape.peak
    return replace(
        line,
        parameters=_LINE,
        held={"sigma": sigma},
        windows=_windows((31, 48), (0.135, 0.275)),
        start=(45, 0.15),
        near_top=tuple(peak),
        drops=(3, 10, 30, 100, 300, 1000),
    )


def _centred() -> Problem:
    """The ridge's own lines and start, with x counted in standard deviations from its mean."""
    ridge = problem("ridge")
    x, (a, b) = ridge.rows["x"], ridge.start
    return replace(
        ridge,
        rows={**ridge.rows, "x": (x - x.mean()) / x.std()},
        labels=("weight, in standard deviations from its mean", "height"),
        windows=_windows((66, 71), (2, 5.2)),
        start=(round(a + b * x.mean(), 2), round(b * x.std(), 2)),
    )


def _peaks() -> Problem:
    parameters, rows = (Parameter("location", "μ", r"\mu", "location"),), {"y": np.array(CLUSTERS)}
    labels = ("value", "density")
    return Problem(parameters, "cauchy", ("location", "1"), rows, labels, _windows((-10, 10)), (-8,), (4,))


def _cliff() -> Problem:
    parameters, rows = (Parameter("upper", "θ", r"\theta", "upper end", POSITIVE),), {"y": np.array(WAITS)}
    labels = ("wait, in minutes", "density")
    return Problem(parameters, "uniform", ("0", "upper"), rows, labels, _windows((5.5, 14)), (10,), (8,))


_BUILDERS = {
    "normal": _normal,
    "afar": _normal_from_afar,
    "log_sigma": _log_sigma,
    "gamma": _gamma,
    "counts": _counts,
    "ridge": _ridge,
    "centred": _centred,
    "line": _line,
    "peaks": _peaks,
    "cliff": _cliff,
}

TITLES = {
    "normal": "Normal: μ and σ",
    "log_sigma": "Normal: μ and log σ",
    "gamma": "Gamma: a curved ridge",
    "counts": "Poisson regression",
    "ridge": "Line: a narrow ridge",
    "centred": "Line: x centred and rescaled",
    "line": "Line and σ: three parameters",
    "peaks": "Cauchy: two peaks",
    "cliff": "Uniform: a cliff",
}


@cache
def problem(key: str) -> Problem:
    return _BUILDERS[key]()
