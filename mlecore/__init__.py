"""Likelihood and maximum likelihood estimation. See docs/library.md."""

from mlecore.errors import DataError, LikelihoodError, NoMaximumError, NotIdentifiedError
from mlecore.inference.api import fit, loglik, regress
from mlecore.inference.fit import Fit
from mlecore.inference.hypotheses import profile_test, score_test, wald_test
from mlecore.inference.likelihood_ratio import lr_test
from mlecore.inference.mle import mle
from mlecore.inference.simulation import simulate
from mlecore.inference.typed import model
from mlecore.tables.reading import read_table

__all__ = [
    "DataError",
    "Fit",
    "LikelihoodError",
    "NoMaximumError",
    "NotIdentifiedError",
    "fit",
    "loglik",
    "lr_test",
    "mle",
    "model",
    "profile_test",
    "read_table",
    "regress",
    "score_test",
    "simulate",
    "wald_test",
]
