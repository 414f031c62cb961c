"""The scales on which a regression's formula is a straight line."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from mlecore.domains import POSITIVE, PROBABILITY, REAL, Domain, Traceable


@dataclass(frozen=True)
class Link:
    """`forward` takes a value in `domain` to the linear predictor, eta, and `inverse` brings it back."""

    name: str
    domain: Domain
    forward: Callable[[Traceable], Traceable]
    inverse: Callable[[Traceable], Traceable]


IDENTITY = Link("identity", REAL, lambda x: x, lambda eta: eta)
LOG = Link("log", POSITIVE, np.log, np.exp)
LOGIT = Link("logit", PROBABILITY, logit, expit)
