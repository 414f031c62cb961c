"""Fits that a visitor keeps in order to compare them."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from mlecore.errors import DataError, LikelihoodError
from mlecore.inference.fit import Fit
from mlecore.inference.likelihood_ratio import is_nested, lr_test
from mlecore.inference.nesting import edges_between

MOST_FITS = 12
#: Past this many rows × parameters, only a fit's figures are kept.
_MOST_CELLS = 200_000


@dataclass(frozen=True)
class Kept:
    """Fits with the same `data` describe the same values in the same measure, so their likelihoods can be compared."""

    heading: str
    data: str
    n: float
    parameters: int
    loglik: float
    fit: Fit | None

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.loglik


@dataclass
class Shelf:
    fits: list[Kept] = field(default_factory=list)
    #: The p-value for each nested pair, by the smaller's heading and the larger's.
    tests: dict[tuple[str, str], float] = field(default_factory=dict)

    def holds(self, heading: str) -> bool:
        return any(kept.heading == heading for kept in self.fits)

    def add(self, heading: str, fit: Fit) -> None:
        self.remove(heading)
        if len(self.fits) >= MOST_FITS:
            raise DataError(f"At most {MOST_FITS} fits can be kept. Remove one under “Compare fits”.")
        is_small = fit.built_in.y.size * fit.theta.size <= _MOST_CELLS
        new = Kept(heading, _signature(fit), fit.n, fit.theta.size, fit.loglik, fit if is_small else None)
        for other in self.fits:
            small, large = sorted((other, new), key=lambda kept: kept.parameters)
            if small.data == large.data and (p := _nested_p(small.fit, large.fit)) is not None:
                self.tests[small.heading, large.heading] = p
        self.fits.append(new)

    def remove(self, heading: str) -> None:
        self.fits = [kept for kept in self.fits if kept.heading != heading]
        self.tests = {pair: p for pair, p in self.tests.items() if heading not in pair}

    def groups(self) -> list[list[Kept]]:
        """Those that can be compared, best first."""
        ranked = sorted(self.fits, key=lambda kept: kept.aic)
        return [[kept for kept in ranked if kept.data == data] for data in dict.fromkeys(k.data for k in self.fits)]


def akaike_weights(group: list[Kept]) -> np.ndarray:
    support = np.exp(-(np.array([kept.aic for kept in group]) - group[0].aic) / 2)
    return support / support.sum()


def _signature(fit: Fit) -> str:
    model, digest = fit.built_in, hashlib.blake2s()
    found, family = model.observations, model.family
    limits = (*(found.censoring or (0, 0)), *(found.truncation or (0, 0)))
    for part in (np.where(found.exact, found.y, 0), model.weights, *limits, family.discrete, family.has_zeros):
        digest.update(np.asarray(part, dtype=float).tobytes())
    return digest.hexdigest()


def _nested_p(small: Fit | None, large: Fit | None) -> float | None:
    """None unless a χ² rule holds. Typed arithmetic counts as nested only where it reproduces the smaller fit."""
    if not (small and large):
        return None
    with suppress(LikelihoodError):
        is_typed = small.built_in.text or large.built_in.text
        if (not is_typed or is_nested(small, large)) and edges_between(small.built_in, large.built_in) < 2:
            return lr_test(small, large).pvalue
    return None
