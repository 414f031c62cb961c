import numpy as np
import pytest

from mlecore.charts.windows import windows
from mlecore.families import FAMILIES
from mlecore.lessons.single_value import likelihood as single


@pytest.mark.parametrize(
    ("name", "y", "held", "peak", "area"),
    [
        ("poisson", 3, [], 3, 1),
        ("poisson", 0, [], 0, 1),
        ("normal", 45.6, [10], 45.6, 1),
        ("cauchy", -2, [3], -2, 1),
        ("binomial", 2, [], 0.2, 1 / 11),
        ("binomial", 10, [], 1, 1 / 11),
        ("geometric", 3, [], 0.25, 1 / 20),
        ("exponential", 4, [], 0.25, 1 / 16),
        ("lognormal", 5, [1], np.log(5), 1 / 5),
        ("uniform", 3, [8], 3, np.inf),
    ],
)
def test_one_values_peak_and_area(name, y, held, peak, area):
    hill = single.of_one_value(FAMILIES[name].out_of(10), y, held)
    assert hill.peak[0] == (pytest.approx(peak, rel=1e-6) if name == "lognormal" else peak)
    assert single.area(hill, windows(hill)[0]) == pytest.approx(area, rel=1e-6)
