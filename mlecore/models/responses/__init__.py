"""The five regression families: how a response depends on its linear predictor, eta."""

from mlecore.errors import DataError
from mlecore.families import get_family
from mlecore.formatting import listed
from mlecore.models.responses.base import Response, Terms
from mlecore.models.responses.counts import BinomialResponse, NegativeBinomialResponse, PoissonResponse
from mlecore.models.responses.measurements import GammaResponse, NormalResponse

__all__ = ["REGRESSIONS", "Response", "Terms", "get_response"]

REGRESSIONS: dict[str, Response] = {
    response.name: response
    for response in (
        NormalResponse(),
        PoissonResponse(),
        BinomialResponse(),
        NegativeBinomialResponse(),
        GammaResponse(),
    )
}


def get_response(name: str | Response) -> Response:
    if isinstance(name, Response):
        return name
    family = get_family(name).name
    if response := REGRESSIONS.get("binomial" if family == "bernoulli" else family):
        return response
    hint = " For logistic regression, choose binomial." if family == "logistic" else ""
    raise DataError(f"There is no {family} regression. The choices are {listed(REGRESSIONS)}.{hint}")
