"""What can be asked of a fitted distribution with no formula: its mean, a quantile or a tail probability."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mlecore.domains import PROBABILITY, REAL, Domain, Floats, Traceable, Values
from mlecore.errors import DataError
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import Function, Node, as_node, evaluate, primitive, variable
from mlecore.families import Family
from mlecore.families.density import Density
from mlecore.families.links import Link
from mlecore.families.mixture import Mixture
from mlecore.families.tails import count_quantile, first_float
from mlecore.formatting import number
from mlecore.models.model import Model
from mlecore.models.predictors import ByRow
from mlecore.models.terms import arguments_of, input_names, traced
from mlecore.models.variables import Variables

WRITTEN = re.compile(
    r"(?<![\w.`])(?:(?P<word>mean|median)(?![\w.`(])"
    r"|(?P<call>quantile|above|below)\(\s*(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*\))"
)


@dataclass(frozen=True)
class Quantity:
    """The "mean"; the "quantile" for the share `at`; or the probability "above" `at`, or at or "below" it."""

    kind: str
    at: float = 0.5

    @classmethod
    def read(cls, text: object) -> Quantity:
        if not (found := WRITTEN.fullmatch(str(text).strip().lower())):
            raise DataError(
                f"{text} cannot be predicted. Ask for mean, median, quantile(0.9), above(10), below(10) or observation."
            )
        if found["word"]:
            return cls("mean" if found["word"] == "mean" else "quantile")
        if found["call"] == "quantile" and not 0 < float(found["number"]) < 1:
            raise DataError(
                f"A quantile needs a share between 0 and 1, such as 0.95, not {number(float(found['number']))}."
            )
        return cls(found["call"], float(found["number"]))

    @property
    def is_tail(self) -> bool:
        return self.kind in ("above", "below")

    def check(self, model: Model, theta: Floats) -> None:
        """Refuse what the fitted distribution does not have."""
        family = model.family
        if family.is_circular and (
            self.kind == "quantile" or (self.kind == "mean" and isinstance(family.plain, Mixture))
        ):
            raise DataError(
                "Angles go round a circle, which has no first or last value to count from. Ask for a direction’s "
                "own parameter, or for below(1), the share from −π up to that angle."
            )
        if self.kind == "mean" and not np.isfinite(family.mean(*np.array(model.typical(theta)))).all():
            ending = "for its mean to be added up" if isinstance(family.plain, Density) else "to have a mean"
            raise DataError(
                f"The fitted {family.adjective} distribution has tails too heavy {ending}. Ask for its median."
            )

    def log_odds(self, model: Model) -> Node:
        """Of a tail, with all its digits however near the probability is to 0 or 1."""
        other = replace(self, kind="below" if self.kind == "above" else "above")
        return as_node(np.log(self.graph(model)) - np.log(other.graph(model)))

    def graph(self, model: Model) -> Node:
        """In the model's inputs, and the trials."""
        family, inputs = model.family.out_of(variable("trials")), [*map(variable, input_names(len(model.predictors)))]
        if self.kind == "quantile":
            return _quantile(model.family, model.links, bool(model.regression), self.at)(variable("trials"), *inputs)
        arguments = arguments_of(family, model.links, bool(model.regression), inputs)
        if self.kind == "mean":
            return as_node(family.mean(*arguments) / (family.trials if model.varies else 1))
        return as_node(np.exp(family.log_tail(self.at, *arguments, above=self.kind == "above")))

    def needs_trials(self, family: Family) -> bool:
        """A regression's mean is a share of the trials, which is usually the same however many there are."""
        family = family.plain
        examples = [parameter.example for parameter in family.parameters]
        one, two = (family.out_of(np.float64(trials)).mean(*examples) / trials for trials in (1, 2))
        return self.kind != "mean" or (family.needs_trials and not np.isclose(one, two))

    def domain(self, model: Model) -> Domain:
        """Where its values lie."""
        if model.family.is_circular and not self.is_tail:
            return REAL
        is_share = self.is_tail or (self.kind == "mean" and model.varies and model.family.needs_trials)
        return PROBABILITY if is_share else replace(model.family.support, whole=False)

    def is_stepped(self, family: Family) -> bool:
        """Whether it moves in jumps, or can stick at 0, as the parameters change."""
        return self.kind == "quantile" and (family.discrete or family.has_zeros)

    def inverted(self, family: Family, cdf: Callable[[Traceable], Traceable], shape: tuple[int, ...] = ()) -> Values:
        """A stepped quantile of the distribution function `cdf`. Bounds on that function give bounds on it."""
        if family.discrete:
            return count_quantile(np.full(shape, self.at), cdf, family.largest)
        return first_float(lambda y: np.asarray(cdf(y) >= self.at), np.zeros(shape), family.largest)


@lru_cache(64)
def _quantile(family: Family, links: tuple[Link, ...], centred: bool, share: float) -> Function:
    """A primitive of the trials and the inputs. It moves so as to keep its tail's probability the same."""
    names = input_names(len(links))
    tail, density = traced(family, links, centred, "below" if share < 0.5 else "above"), traced(family, links, centred)
    factor = np.exp(tail - density) * (-1 if share < 0.5 else 1)

    def partials(trials: Node, *inputs: Node) -> list[Traceable]:
        ends = dict.fromkeys(("y", "low", "high"), quantile(trials, *inputs))
        slopes = [as_node(derivative(tail, name) * factor) for name in names]
        return [0, *evaluate(slopes, {"trials": trials, **ends, **dict(zip(names, inputs, strict=True))})]

    def value(trials: Values, *inputs: Values) -> Values:
        bound = family.out_of(trials)
        return bound.quantile(share, *arguments_of(bound, links, centred, inputs))

    quantile: Function = primitive(partials)(value)
    return quantile


@dataclass(frozen=True)
class NewRows:
    """Rows to ask about. Each predictor's input is its `X` times its parameters, plus its offset."""

    X: list[Floats]
    offsets: list[Values]
    trials: Values

    @classmethod
    def of(cls, model: Model, frame: object, with_trials: bool = True) -> NewRows:
        """The rows of `frame`, or else those fitted. A sample has one row."""
        trials = model.family.trials if with_trials or not model.varies else np.float64(1)
        if not model.varies and (frame is not None or np.ndim(trials)):
            raise DataError(
                "Only a regression has predictors, or trials that differ by row. Fit one with mlecore.regress."
            )
        if frame is not None and with_trials and model.observations.trials_from:
            trials = Variables(frame).numbers(model.observations.trials_from)
        count = 1 if not model.varies else model.y.size if frame is None else len(Variables(frame).frame)
        parts = [
            (np.broadcast_to(1.0, (count, len(p.parameters))), None if p.parameters else p.at(np.empty(0)))
            if not isinstance(p, ByRow)
            else (p.X, p.offset)
            if frame is None
            else p.new_rows(frame)
            for p in model.predictors
        ]
        return cls([X for X, _ in parts], [0.0 if offset is None else offset for _, offset in parts], trials)

    def inputs(self, model: Model, theta: Floats) -> list[Floats]:
        return [X @ theta[at] + offset for X, offset, at in zip(self.X, self.offsets, model.places, strict=True)]

    def __len__(self) -> int:
        return len(self.X[0])
