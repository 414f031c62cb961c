"""The graph's values, derivatives and sums, on random arithmetic, against mpmath."""

import mpmath as mp
import numpy as np
import pytest
from scipy import special

from mlecore.expressions import arithmetic
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import evaluate, variable
from mlecore.expressions.sums import COUNT, WEIGHT, Sum

# Each keeps positive operands positive, so that any nesting of them is defined.
FORMS = ["({} + {})", "({} * {})", "({} / {})", "({} ** (1 / (1 + {})))", "(1 + {} - expit({}))", "max({}, 1.7 * {})"]
FORMS += ["log1p({})", "sqrt({})", "exp(-expit({}))", "expm1(expit({}))", "abs(-{})", "lgamma(3 + {})"]
EXACT = {name: getattr(mp, name) for name in ("log1p", "sqrt", "exp", "expm1")}
EXACT |= {"expit": mp.sigmoid, "lgamma": mp.loggamma}


def random_text(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "y", "y", "2.5"])
    return rng.choice(FORMS).format(random_text(rng, depth - 1), random_text(rng, rng.integers(depth)))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("a_differs_by_row", [False, True])
def test_a_weighted_sum_and_its_derivatives(seed, a_differs_by_row):
    rng = np.random.default_rng(seed)
    text, y, weights = random_text(rng, 4), rng.uniform(0.5, 2, 3), rng.uniform(1, 3, 3)
    a, b = rng.uniform(0.5, 2, 3 if a_differs_by_row else None), np.float64(1.3)
    per_row = frozenset(["y", WEIGHT, *["a"] * a_differs_by_row])
    data = {"y": y, WEIGHT: weights, COUNT: weights.sum()}
    found = Sum(arithmetic.parse(text, ["a", "b", "y"]).graph, ("a", "b"), data, per_row)([np.float64(a), b], (0, 1))

    def exact(orders, own_a, own_y):
        with mp.workdps(40):
            return float(mp.diff(lambda a, b: eval(text, EXACT | {"a": a, "b": b, "y": own_y}), (own_a, b), orders))

    for value, orders in zip(found, [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)], strict=True):
        rows = weights * [exact(orders, *row) for row in np.broadcast(a, y)]
        expected = rows if a_differs_by_row and orders[0] else rows.sum()
        assert value + 0 * expected == pytest.approx(expected, rel=1e-9, abs=1e-12), (text, orders)


def test_the_same_arithmetic_is_the_same_node():
    x = variable("x")
    assert np.exp(x + 1) is np.exp(variable("x") + 1.0)
    assert np.log(np.exp(x)) is x


def test_a_log_holds_where_its_argument_underflows():
    term = special.xlogy(2, 1 - special.expit(variable("eta")))
    assert evaluate([term, derivative(term, "eta")], {"eta": 5000.0}) == [-10000, -2]


def test_a_traced_value_cannot_steer_an_if():
    with pytest.raises(TypeError, match=r"np\.where"):
        bool(variable("x") > 0)
