import numpy as np
import pytest
from scipy import stats

import mlecore
from mlecore.charts import landscape
from mlecore.charts.windows import windows
from mlecore.lessons.linear_regression.points import Line
from mlecore.lessons.many_observations import by_hand


def test_the_chapters_grids():
    for family, y, trials, best in [
        ("poisson", [3, 2, 5], None, [3.33, 3.34, 3.32]),
        ("binomial", [2, 2, 0, 0, 3, 1, 3, 3, 4, 3], 10, [0.21]),
    ]:
        hill = landscape.of_sample(mlecore.fit(family, y, trials=trials))
        grid = by_hand.grid_search(hill, windows(hill)[0], 0.01)
        assert grid.values[grid.best(len(best))].tolist() == best


@pytest.mark.parametrize(("step", "cause"), [(0, "above 0"), (1e-9, "more than"), (500, "possible")])
def test_a_useless_step_is_refused(step, cause):
    hill = landscape.of_sample(mlecore.fit("poisson", [3, 2, 5]))
    with pytest.raises(mlecore.DataError, match=cause):
        by_hand.grid_search(hill, windows(hill)[0], step)


def test_the_browsers_line_has_the_exact_f_region():
    x, y = np.random.default_rng(0).normal(3, 2, (2, 7))
    line, reference = Line.through(x, y), stats.linregress(x, y)
    assert (line.intercept, line.slope) == pytest.approx((reference.intercept, reference.slope))
    a, b = line.region(0.95, np.linspace(0, 6, 9))
    squares = ((y[:, None] - a - b * x[:, None]) ** 2).sum(axis=0)
    np.testing.assert_allclose((squares / line.residual_squares - 1) * 5 / 2, stats.f.ppf(0.95, 2, 5))
