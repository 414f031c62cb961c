"""The text of a typed model, read into a family and the arithmetic for its parameters. Nothing is executed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from mlecore.errors import DataError
from mlecore.expressions import arithmetic
from mlecore.expressions.grammar import Tree
from mlecore.expressions.graph import Node, substituted, variable
from mlecore.expressions.rewriting import with_stable_logs
from mlecore.families import Family, get_family
from mlecore.families.density import Y
from mlecore.formatting import listed
from mlecore.models.algebra import refusal
from mlecore.models.formula import Factor, Formula, call_arguments, parse_formula

MAX_LENGTH = 2000

_EXAMPLE = "rate ~ normal(mu = top * conc / (half + conc))"
_CALL = re.compile(r"\s*(?P<name>[^\W\d]\w*)\s*(?P<opens>\(|$)")
_KEYWORD = re.compile(r"(?P<name>[^\W\d]\w*)\s*=(?!=)(?P<value>.*)", re.DOTALL)
_BARE_E = re.compile(r"(?<![\w.`])e(?![\w.`]|\s*(\^|\*\*))")
_WRAPPERS = ("mixture", "zero_inflated", "hurdle")
_OTHER_NAMES = {"mean": "mu", "sd": "sigma", "prob": "p"}


@dataclass(frozen=True)
class Statement:
    """`graphs` give each parameter of the `family`. With no family, the one graph is a log-density.

    `left` is a formula with the same response. The `names` in the graphs are in order of appearance.
    """

    left: Formula
    family: Family | None
    graphs: tuple[Node, ...]
    names: tuple[str, ...]
    #: What was written for each of the family's parameters; or under "", the log-density.
    trees: Mapping[str, Tree]


def parse_statement(text: object, columns: Sequence[str], trials: Factor | None = None) -> Statement:
    if not isinstance(text, str) or "~" not in text:
        raise refusal(f"Give a model as text, with a ~ after the response, such as {_EXAMPLE}.")
    if len(text) > MAX_LENGTH:
        raise refusal(f"The model is {len(text):,} characters long, and the limit is {MAX_LENGTH:,}. Shorten it.")
    before, _, after = text.strip().partition("~")
    left = parse_formula(f"{before}~ 1", (), trials)
    name, arguments = _call(after)
    if name.lower() == "logpdf":
        return _log_density(left, ",".join(arguments), columns)
    family, given = _distribution(name, arguments)
    parsed = {key: parsed_freely(value, columns) for key, value in given.items()}
    graphs = _resolved({key: each.graph for key, each in parsed.items()}, columns)
    free = [parameter.name for parameter in family.parameters if parameter.name not in graphs]
    typed = [name for each in parsed.values() for name in each.names]
    if clash := set(free) & set(columns) & set(typed):
        raise refusal(f"{min(clash)} is both a column and a parameter of the family. Rename the column.")
    if outcome := set(typed) & set(left.response.columns(columns)):
        raise refusal(f"{min(outcome)} is the response, so it cannot also be on the right. Remove it there.")
    every = tuple(graphs.get(parameter.name, variable(parameter.name)) for parameter in family.parameters)
    names = [*(name for name in typed if name not in free), *free]
    return Statement(left, family, every, _used(names, every), {key: each.tree for key, each in parsed.items()})


def _call(text: str) -> tuple[str, list[str]]:
    """A name and its arguments. Those of `hurdle(poisson)(lambda = a)` are joined."""
    if not (found := _CALL.match(text)):
        raise _no_family()
    arguments: list[str] = []
    position = found.end() - len(found["opens"])
    while text[position:].strip():
        if not (opening := re.compile(r"\s*\(").match(text, position)):
            raise _no_family()
        more, position = call_arguments(text, opening.end())
        arguments += filter(None, more)
    return found["name"], arguments


def _no_family() -> DataError:
    return refusal(f"The right of ~ must be one family with its parameters, as in {_EXAMPLE}, or logpdf(...).")


def _distribution(name: str, arguments: Sequence[str]) -> tuple[Family, dict[str, str]]:
    """A family, and the text that is given for each of its parameters."""
    keywords = [(found["name"], found["value"]) for each in arguments if (found := _KEYWORD.fullmatch(each))]
    plain = [each for each in arguments if not _KEYWORD.fullmatch(each)]
    if name.lower() in _WRAPPERS:
        calls = [_call(each) for each in plain]
        family = get_family(f"{name}({', '.join(inner for inner, _ in calls)})")
        for number, call in enumerate(calls, 1):
            keywords += [
                (f"{key}_{number}" if calls[1:] else key, value) for key, value in _distribution(*call)[1].items()
            ]
    elif name.lower() in arithmetic.FUNCTIONS and name.lower() not in arithmetic.GREEK.values():
        raise _no_family()
    else:
        family = get_family(name)
        if len(plain) > len(family.parameters):
            raise _no_such_parameter(family, "so many parameters")
        keywords += zip((parameter.name for parameter in family.parameters), plain, strict=False)
    return family, dict(_by_name(family, keywords))


def _by_name(family: Family, keywords: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    names, seen = [parameter.name for parameter in family.parameters], set()
    for key, value in keywords:
        if (name := key if key in names else arithmetic.GREEK.get(key) or _OTHER_NAMES.get(key)) not in names:
            raise _no_such_parameter(family, f"a parameter called {key}")
        if name in seen:
            raise refusal(f"{name} is given twice. Remove one.")
        seen.add(name)
        yield str(name), value


def _no_such_parameter(family: Family, what: str) -> DataError:
    names = listed(parameter.name for parameter in family.parameters)
    trials = " Give the trials beside the model, as trials=..." * family.needs_trials
    return refusal(f"The {family.adjective} family does not have {what}. It has {names}.{trials}")


def parsed_freely(text: str, columns: Sequence[str] = ()) -> arithmetic.Arithmetic:
    """Arithmetic in any names. People go on from a, b, c and d to e, so e is the constant only in e^x."""
    names = [*columns, *["e"] * bool(_BARE_E.search(text))]
    try:
        return arithmetic.parse(text, names, is_open=True, longest=MAX_LENGTH)
    except DataError as error:
        raise refusal(str(error)) from None


def _resolved(graphs: dict[str, Node], columns: Sequence[str]) -> dict[str, Node]:
    """One parameter's arithmetic may use another's, as sigma = cv * mu does."""
    needs = {key: (graph.variables & graphs.keys()) - {key, *columns} for key, graph in graphs.items()}
    try:
        for key in TopologicalSorter(needs).static_order():
            graphs[key] = substituted(graphs[key], {variable(other): graphs[other] for other in needs[key]})
    except CycleError as error:
        raise refusal(f"{listed(error.args[1][1:])} are each written in terms of the other. Write one out.") from None
    return graphs


def _log_density(left: Formula, text: str, columns: Sequence[str]) -> Statement:
    parsed = parsed_freely(text, columns)
    own = left.response.column if left.response.column in parsed.names or "y" in columns else "y"
    if own not in parsed.names:
        raise refusal(f"The log-density must use {left.response.column or 'y'}, which stands for one value.")
    names = [name for name in parsed.names if name != own]
    graph = substituted(parsed.graph, {variable(str(own)): variable(Y)})
    graph = with_stable_logs(graph, set(names) - set(columns))
    return Statement(left, None, (graph,), _used(names, [graph]), {"": parsed.tree})


def _used(names: Sequence[str], graphs: Sequence[Node]) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(names) if any(name in graph.variables for graph in graphs))
