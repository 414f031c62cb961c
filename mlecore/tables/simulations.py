"""The recipes behind the simulated files in data/."""

import numpy as np
import pandas as pd

HEIGHTS_WEIGHTS = {"Intercept": 40.0, "weight": 0.2, "sigma": 2.4}
SEEDLINGS = {"Intercept": -1.5, "nitrate": 0.06, "moisture": 0.04, "shade[T.yes]": 0.0}


def heights_weights(seed: int = 1) -> pd.DataFrame:
    rng, truth = np.random.default_rng(seed), HEIGHTS_WEIGHTS
    weight = rng.normal(145, 18, 1000).round(1)
    height = rng.normal(truth["Intercept"] + truth["weight"] * weight, truth["sigma"])
    return pd.DataFrame({"weight": weight, "height": height.round(2)})


def seedlings(seed: int = 5) -> pd.DataFrame:
    rng, truth = np.random.default_rng(seed), SEEDLINGS
    nitrate = rng.uniform(2, 40, 40).round(1)
    moisture = rng.uniform(10, 40, 40).round(1)
    shade = rng.permutation(np.repeat(["no", "yes"], 20))
    count = rng.poisson(np.exp(truth["Intercept"] + truth["nitrate"] * nitrate + truth["moisture"] * moisture))
    return pd.DataFrame({"count": count, "nitrate": nitrate, "moisture": moisture, "shade": shade})
