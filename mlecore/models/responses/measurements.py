"""Regression families for measured responses."""

from typing import Any

import numpy as np

from mlecore.families import FAMILIES
from mlecore.families.base import Point, Summary, average, per_value
from mlecore.families.gamma import shape_for, shape_loglik
from mlecore.families.special import digamma_gap, trigamma_gap
from mlecore.models.responses.base import Response, Terms, log_mean_exp


class NormalResponse(Response):
    name = "normal"
    link_name = "identity"
    extra = FAMILIES[name].parameters[1:]
    pilot = (1.0,)

    def mean(self, eta: Any) -> Any:
        return eta

    def link(self, mean: Any) -> Any:
        return mean

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        return Summary(n=y.shape[-1], y=y)

    def start(self, s: Summary) -> tuple[Any, Any]:
        return s.y, None

    def extra_starts(self, s: Summary, eta: Any) -> Point:
        return (np.sqrt(average((s.y - eta) ** 2)),)

    def terms(self, s: Summary, eta: Any, sigma: Any) -> Terms:
        errors, precision = s.y - eta, per_value(sigma**-2.0)
        about_zero = Summary(n=s.n, centre=0.0, rest=0.0, variance=np.vecdot(errors, errors) / s.n)
        score, hessian = self.family.derivatives(about_zero, 0.0, sigma)
        residual = errors * precision
        weight, cross = np.broadcast_to(precision, residual.shape), residual * per_value(-2 / sigma)
        return Terms(self.family.loglik(about_zero, 0.0, sigma), residual, weight, cross, score[1], hessian[1][1])


class GammaResponse(Response):
    name = "gamma"
    extra = FAMILIES[name].parameters[:1]
    pilot = (1.0,)

    def arguments(self, eta: Any, *extra: Any) -> Point:
        return extra[0], extra[0] * np.exp(-eta)

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        logs = np.log(y)
        return Summary(n=y.shape[-1], y=y, logs=logs, total_log=logs.sum(-1))

    def start(self, s: Summary) -> tuple[Any, Any]:
        return s.logs, None

    def level(self, s: Summary, eta: Any) -> Any:
        return log_mean_exp(s.logs - eta)

    def extra_starts(self, s: Summary, eta: Any) -> Point:
        return (shape_for(_ratios(s.logs - eta)[2]),)

    def terms(self, s: Summary, eta: Any, shape: Any) -> Terms:
        ratio, excess, gap = _ratios(s.logs - eta)
        return Terms(
            s.n * shape_loglik(shape, gap) - s.total_log,
            per_value(shape) * excess,
            per_value(shape) * ratio,
            excess,
            s.n * (digamma_gap(shape) - gap),
            -s.n * trigamma_gap(shape),
        )


def _ratios(miss: np.ndarray) -> tuple[Any, Any, Any]:
    """Each y / μ and its excess over 1, from their log; and the mean amount by which the log falls short of that."""
    ratio = np.exp(miss)
    excess = ratio - 1
    if ((gap := average(excess) - average(miss)) < 1e-3).any():
        excess = np.expm1(miss)
        gap = average(excess - miss)
    return ratio, excess, gap
