"""The scales on which a regression's formula is a straight line."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from mlecore.domains import POSITIVE, PROBABILITY, REAL, Domain, Traceable
from mlecore.errors import DataError
from mlecore.families.tails import extreme_cdf
from mlecore.formatting import listed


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
PROBIT = Link("probit", PROBABILITY, ndtri, ndtr)
CLOGLOG = Link("cloglog", PROBABILITY, lambda p: np.log(-np.log1p(-p)), extreme_cdf)
LINKS = {link.name: link for link in (IDENTITY, LOG, LOGIT, PROBIT, CLOGLOG)}


def get_link(name: object) -> Link:
    if not (link := LINKS.get(str(name).strip().lower())):
        raise DataError(f"There is no link called {name}. Choose {listed(LINKS, 'or')}.")
    return link


def link_for(domain: Domain) -> Link:
    """The link that keeps a parameter positive, or a probability, if it must be."""
    return LOGIT if domain.upper == 1 else LOG if domain.lower >= 0 else IDENTITY
