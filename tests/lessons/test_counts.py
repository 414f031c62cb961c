import numpy as np
import pytest

import mlecore
from mlecore.lessons.glm import counts
from mlecore.tables.datasets import DATASETS


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_the_stated_spread_of_the_slope_is_its_spread_over_samples(family):
    truth = counts.OverdispersedCounts()
    slopes = [mlecore.regress("count ~ x", truth.draw(seed), family).params["x"] for seed in range(400)]
    assert truth.spread_of_slope(family) == pytest.approx(np.std(slopes), rel=0.1)


def test_the_shifted_log_weights_give_least_squares():
    frame = DATASETS["seedlings"].load()
    values, weights = counts.shifted_log_weights(mlecore.regress("count ~ nitrate", frame, "poisson"))
    np.testing.assert_allclose(
        weights @ np.log(values + 0.3), np.polyfit(frame["nitrate"], np.log(frame["count"] + 0.3), 1)[::-1]
    )
