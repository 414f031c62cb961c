"""Usual curves to start a typed model from, and a typed model as mathematics."""

import re
from collections.abc import Collection

from mlecore.expressions.grammar import Tree
from mlecore.models.formula import quote
from mlecore.models.typed.statement import Statement
from mlecore.practice.typeset import symbol, typeset

#: Each one's title, and its mean in {x}.
CURVES = {
    "line": ("Straight line", "{start} + {slope} * {x}"),
    "saturation": ("Saturation (Michaelis–Menten)", "{top} * {x} / ({half} + {x})"),
    "exponential": ("Exponential growth", "{start} * exp({growth} * {x})"),
    "decay": ("Decay to a level", "{level} + {drop} * exp(-{decay} * {x})"),
    "logistic": ("Logistic growth", "{top} / (1 + exp(({middle} - {x}) / {width}))"),
    "power": ("Power law", "{factor} * {x}^{power}"),
    "dose": ("Dose–response (Hill)", "{bottom} + ({top} - {bottom}) / (1 + ({x} / {half})^{hill})"),
    "hump": ("Rise and fall (Ricker)", "{slope} * {x} * exp(-{decay} * {x})"),
    "peak": ("Bell-shaped peak", "{level} + {height} * exp(-(({x} - {middle}) / {width})^2 / 2)"),
    "bend": ("Line with a bend", "{start} + {slope} * {x} + {change} * max({x} - {knot}, 0)"),
    "wave": ("Wave", "{level} + {height} * sin(2 * pi * {x} / {period} + {phase})"),
    "holling": ("Share of prey eaten (Holling II)", "{attack} / (1 + {attack} * {handling} * {x})"),
}
#: Each one's title, and its parameters for a given MEAN.
SCATTERS = {
    "normal": ("Normal", "mu = MEAN"),
    "student_t": ("Student t", "mu = MEAN"),
    "gamma": ("Gamma", "shape = {shape}, rate = {shape} / (MEAN)"),
    "poisson": ("Poisson", "lambda = MEAN"),
    "negative_binomial": ("Negative binomial", "mu = MEAN"),
    "binomial": ("Binomial", "p = MEAN"),
}


def model_text(curve: str, scatter: str, response: str, x: str, columns: Collection[str]) -> str:
    """A parameter gets another name where the table has a column called the same."""

    def filled(slot: re.Match[str]) -> str:
        name = slot[1]
        while name in columns:
            name += "0"
        return quote(x) if slot[1] == "x" else name

    arguments = re.sub(r"\{(\w+)\}", filled, SCATTERS[scatter][1].replace("MEAN", CURVES[curve][1]))
    return f"{quote(response)} ~ {scatter}({arguments.removeprefix('shape = shape, ')})"


def in_latex(statement: Statement) -> str:
    response, family = _name(statement.left.response.label), statement.family
    if not family:
        return rf"\log f({response}) = {typeset(_safe(statement.trees['']))}"
    symbols = {parameter.name: parameter.latex for parameter in family.parameters}
    lines = [rf"{response} &\sim {_name(family.title)}({', '.join(symbols.values())})"]
    lines += [f"{symbols[name]} &= {typeset(_safe(tree, symbols))}" for name, tree in statement.trees.items()]
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


def _name(name: str) -> str:
    """Only letters and digits of a visitor's name reach LaTeX."""
    if symbol(name) != name or re.fullmatch("[A-Za-z]", name):
        return symbol(name)
    words = " ".join(re.findall(r"[^\W_]+", name))
    return rf"\text{{{words}}}"


def _safe(tree: Tree, symbols: dict[str, str] | None = None) -> Tree:
    if tree.operands or not isinstance(tree.head, str):
        return Tree(tree.head, *(_safe(operand, symbols) for operand in tree.operands))
    return Tree((symbols or {}).get(tree.head) or _name(tree.head))
