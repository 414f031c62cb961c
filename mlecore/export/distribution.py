"""A family's log-density and log tails, as functions in a script."""

import copy
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlecore.domains import Traceable
from mlecore.errors import DataError
from mlecore.export.languages import PYTHON, Language, R, call
from mlecore.export.source import limiting, script, variable_name
from mlecore.expressions.graph import Node, variable
from mlecore.families import Family
from mlecore.families.density import Density
from mlecore.families.mixture import Mixture

DENSITY, CDF, SURVIVAL = KINDS = "log_density", "log_cdf", "log_survival"

_ARGUMENTS = r"\(\{y\}(?:[^()]|\([^()]*\))*"
_SCIPY_CALL = rf"stats\.\w+\.logp[dm]f{_ARGUMENTS}\)"
_SCIPY_CALLS = re.compile(rf"{_SCIPY_CALL}|\({_SCIPY_CALL} if \{{\w+\}} else {_SCIPY_CALL}\)")
_R_CALL = re.compile(rf"d(\w+{_ARGUMENTS}), log = TRUE\)")

_R_HELPERS = {
    "log_add(": """
# log(exp(a) + exp(b)), without underflow
log_add <- function(a, b) pmax(a, b) + log1p(exp(ifelse(a == b, 0, -abs(a - b))))""",
    "times_log(": "times_log <- function(a, b) a * log(b + (a == 0))",
    "where(": "where <- function(test, yes, no) ifelse(rep_len(test, max(lengths(list(test, yes, no)))), yes, no)",
}

_INTEGRAL = """\
# The density is integrated away from its peak, which a long range could miss.
# The points crowd towards both ends of the range, by the double-exponential rule."""
_INTEGRATED = (
    f"""
{_INTEGRAL}
def {{name}}(y, {{names}}, above):
    spread, s = {{spread}}, np.linspace(-5, 5, 201)[:, None]
    rising = {{density}}(y + spread / 1000, {{names}}) > {{density}}(y, {{names}})
    room = np.where(rising, y - ({{lower}}), {{upper}} - y)
    far = spread * np.exp(np.sinh(s))
    points = y + np.where(rising, -1, 1) * far / (1 + far / room)
    widths = 0.05 * np.cosh(s) * far / (1 + far / room) ** 2
    area = np.nan_to_num(np.exp({{density}}(points, {{names}})) * widths, posinf=0).sum(axis=0)
    return np.where(rising == above, np.log1p(-area), np.log(area))""",
    f"""
{_INTEGRAL}
{{name}} <- function(y, {{names}}, above) {{{{
    spread <- {{spread}}
    rising <- ({{density}}(y + spread / 1000, {{names}}) > {{density}}(y, {{names}})) %in% TRUE
    room <- ifelse(rising, y - ({{lower}}), {{upper}} - y)
    s <- rep(seq(-5, 5, 0.05), each = length(rising))
    far <- spread * exp(sinh(s))
    points <- y + ifelse(rising, -1, 1) * far / (1 + far / room)
    widths <- 0.05 * cosh(s) * far / (1 + far / room)^2
    pieces <- exp({{density}}(points, {{names}})) * widths
    area <- rowSums(matrix(replace(pieces, !is.finite(pieces), 0), length(rising)))
    ifelse(rising == above, log1p(-area), log(area))
}}}}""",
)
_SUMMED = (
    """
@np.vectorize
def {name}(y, {names}, above):
    if not np.isfinite(y):
        return np.nan
    below = np.exp({density}(np.arange({lower}, min(y, {upper}) + 1), {names})).sum()
    return np.log1p(-min(below, 1)) if above else np.log(below)""",
    """
{name} <- Vectorize(function(y, {names}, above) {{
    if (!is.finite(y)) return(NA)
    below <- if (y < {lower}) 0 else sum(exp({density}({lower}:min(y, {upper}), {names})))
    if (above) log1p(-min(below, 1)) else log(below)
}})""",
)


def r_helpers(code: str) -> list[str]:
    """The functions that `code` calls and R lacks."""
    return [definition for call, definition in _R_HELPERS.items() if call in code]


def spelt_out(density: Density, labels: Sequence[str]) -> Family:
    """A typed density with templates like those of a built-in family, and `labels` for its parameters' names."""
    family, slots = copy.copy(density), [variable(f"{{{label}}}") for label in labels]
    log = density.log_density(variable("{y}"), *slots)  # type: ignore[arg-type]
    family.parameters = tuple(replace(p, name=label) for p, label in zip(density.parameters, labels, strict=True))
    family.scipy, family.r = PYTHON.spell(log), R.spell(log)
    return family


def parts_of(family: Family) -> list[tuple[Family, slice]]:
    """The families that this one wraps, each with the place of its parameters."""
    if isinstance(family, Mixture):
        return list(zip(family.components, family.places, strict=True))
    base: Family | None = getattr(family, "base", None)
    return [(base, slice(len(base.parameters)))] if base else []


def _arguments(family: Family) -> list[str]:
    return ["trials"] * family.needs_trials + [variable_name(parameter) for parameter in family.parameters]


def _tails(family: Family, language: Language) -> tuple[str, str] | None:
    """Templates for the log cdf and the log survival, if the family gives or implies them."""
    if language.key in family.script_tails:
        return family.script_tails[language.key]
    # A library's cdf of an angle starts opposite the centre, and not where the support does.
    if any(parameter.period < math.inf for parameter in family.parameters):
        return None
    if language.key == "r":
        match = _R_CALL.fullmatch(family.r)
        return match and (f"p{match[1]}, log.p = TRUE)", f"p{match[1]}, lower.tail = FALSE, log.p = TRUE)")
    cdf, survival = (re.sub("logp[dm]f", name, family.scipy) for name in ("logcdf", "logsf"))
    return (cdf, survival) if _SCIPY_CALLS.fullmatch(family.scipy) else None


@dataclass(frozen=True)
class _Plain:
    """A family that has templates. `values` are its parameters in a typical row."""

    family: Family
    values: list[float]
    prefix: str

    def call(self, kind: str, y: Traceable, *parameters: Traceable) -> Node:
        trials = [variable("trials")] * self.family.needs_trials
        return call(self.prefix + kind, y, *trials, *parameters[: len(self.values)])

    def definitions(self, kinds: Collection[str], varying: Collection[str], language: Language) -> list[str]:
        tails = _tails(self.family, language)
        templates = {DENSITY: getattr(self.family, language.key)}
        if tails:
            templates |= zip((CDF, SURVIVAL), tails, strict=True)
        written = [kind for kind in templates if kind in kinds or not tails]
        blocks = [self._filled(kind, templates[kind], varying, language) for kind in written]
        missing = [kind for kind in KINDS if kind in kinds and kind not in templates]
        return blocks + self._numerical(missing, language) if missing else blocks

    def _filled(self, kind: str, template: str, varying: Collection[str], language: Language) -> str:
        family, name = self.family, self.prefix + kind
        slots = {parameter.name: variable_name(parameter) for parameter in family.parameters}
        text = language.function(name, ["y", *_arguments(family)], template.format(y="y", trials="trials", **slots))
        tested = re.findall(r"\bif \(?\{(\w+)\}", template) or [other.name for other in family.others]
        # An `if` takes one value at a time.
        if re.search(r"\bif\b", template) and set(tested) & set(varying):
            return language.pick(f"@np.vectorize\n{text}", f"{text}\n{name} <- Vectorize({name})")
        return text

    def _can_be_integrated(self) -> bool:
        """Whether the density is smooth from one end of the support to the other."""
        support = self.family.support
        with np.errstate(all="ignore"):
            ends = self.family.quantile(np.array([0.0, 1.0]), *self.values)
        # A quantile function may give a huge number for an infinite end.
        is_open = np.abs(ends) > 1e12 * np.abs(self.values).max()
        return self.family.smooth and bool(
            np.all(is_open | np.isclose(ends, [support.lower, support.upper], atol=1e-300))
        )

    def _numerical(self, kinds: Sequence[str], language: Language) -> list[str]:
        family, name = self.family, f"{self.prefix}log_tail"
        if not (family.discrete or self._can_be_integrated()):
            raise DataError(
                f"A script has no distribution function for the {family.adjective} family, and a density with corners "
                "or a moving limit cannot be integrated accurately. Export a fit without censoring or truncation."
            )
        names = ", ".join(_arguments(family))
        tail = language.pick(*(_SUMMED if family.discrete else _INTEGRATED)).format(
            name=name,
            names=names,
            density=self.prefix + DENSITY,
            lower=language.number(family.support.lower),
            upper="trials" if family.needs_trials else language.number(family.support.upper),
            spread="" if family.discrete else f"{np.ptp(family.quantile(np.array([0.25, 0.75]), *self.values)):.1g}",
        )
        sides = {CDF: language.pick("False", "FALSE"), SURVIVAL: language.pick("True", "TRUE")}
        return [
            tail,
            *(language.function(self.prefix + k, ["y", names], f"{name}(y, {names}, {sides[k]})") for k in kinds),
        ]


class Distribution:
    """`typical` holds the family's parameters in an average row, and `varying` says which differ between rows."""

    def __init__(self, family: Family, typical: list[float], varying: Sequence[bool]) -> None:
        self._family, self._is_wrapper = family, bool(parts_of(family))
        self._parts: list[_Plain] = []
        self._varying: set[str] = set()
        for part, place in parts_of(family) or [(family, slice(None))]:
            simplest, values = limiting(part, typical[place])
            self._parts.append(_Plain(simplest, values, f"{simplest.name}_" * self._is_wrapper))
            self._varying |= {p.name for p, varies in zip(simplest.parameters, varying[place], strict=False) if varies}
        kept = len(typical) if self._is_wrapper else len(self._parts[0].values)
        #: What its functions take after y. An infinite parameter that leaves a simpler family is not among them.
        self.arguments = _arguments(family)[: family.needs_trials + kept]

    def call(self, kind: str, *ends: Traceable) -> Node:
        return call(kind, *ends, *map(variable, self.arguments))

    def has_tails(self, language: Language) -> bool:
        return all(_tails(part.family, language) for part in self._parts)

    def definitions(self, kinds: Collection[str], language: Language) -> str:
        """The functions of these `kinds`, after any that they call."""
        outer = [self._wrapper(kind, language) for kind in KINDS if kind in kinds and self._is_wrapper]
        inner = []
        for part in {part.prefix: part for part in self._parts}.values():
            called = [kind for kind in KINDS if re.search(rf"\b{part.prefix}{kind}\(", "".join(outer))]
            inner += part.definitions(called if outer else kinds, self._varying, language)
        return script(*inner, *outer)

    def _wrapper(self, kind: str, language: Language) -> str:
        """The wrapper's own arithmetic, traced with calls in place of the families that it wraps."""
        wrapper = copy.copy(self._family.out_of(variable("trials")))
        pairs = zip(parts_of(wrapper), self._parts, strict=True)
        stand_ins = [_stand_in(part, plain, wrapper) for (part, _), plain in pairs]
        vars(wrapper).update(components=stand_ins, base=stand_ins[0])
        parameters = [variable(variable_name(parameter)) for parameter in wrapper.parameters]
        result = getattr(wrapper, kind)(variable("y"), *parameters)
        return language.function(kind, ["y", *self.arguments], language.spell(result))


def _stand_in(part: Family, plain: _Plain, wrapper: Family) -> Family:
    def log_tail(y: Traceable, *parameters: Traceable, above: bool = False) -> Node:
        return plain.call(SURVIVAL if above else CDF, y, *parameters)

    other = copy.copy(part)
    vars(other).update({kind: partial(plain.call, kind) for kind in KINDS})
    # Only a part that is narrower than the whole must be guarded from values that it cannot have.
    if len({(each.support.lower, each.support.upper, each.needs_trials) for each in (part, wrapper)}) == 1:
        vars(other).update(logpdf=other.log_density, log_tail=log_tail)
    return other
