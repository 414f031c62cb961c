import math
from decimal import Decimal

import numpy as np
import pytest

from mlecore import formatting


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.21578547, "0.2158"),
        (-3.0, "−3"),
        (-0.0, "0"),
        (299852.4, "299852"),
        (1.2346e-9, "1.235e-9"),
        (4e14, "4e14"),
        (math.inf, "∞"),
    ],
)
def test_number(value, text):
    assert formatting.number(value) == text


def test_likelihoods_far_beyond_a_float_keep_three_digits():
    for log_value in np.random.default_rng(0).uniform(-1e5, 1e5, 300):
        assert Decimal(formatting.from_log(log_value)) == Decimal(f"{Decimal(log_value).exp():.2e}")
    assert formatting.from_log(math.log(9.9999) - 1000 * math.log(10)) == "1e-999"


def test_an_estimate_keeps_the_digits_that_its_error_needs():
    assert formatting.estimate(1000000000.00033, 0.00036) == "1000000000.00033"
    assert formatting.estimate(3.33333, math.nan) == "3.333"


def test_latex():
    assert formatting.latex(formatting.number(-2.5e-7)) == r"-2.5 \times 10^{-7}"
