"""The registry of distributions. A new family is one file in this folder and one line here."""

import re
from difflib import get_close_matches

from mlecore.errors import DataError
from mlecore.families.base import Family, Parameter
from mlecore.families.bernoulli import Bernoulli
from mlecore.families.beta import Beta
from mlecore.families.beta_binomial import BetaBinomial
from mlecore.families.binomial import Binomial
from mlecore.families.cauchy import Cauchy
from mlecore.families.ex_gaussian import ExGaussian
from mlecore.families.exponential import Exponential
from mlecore.families.gamma import Gamma
from mlecore.families.generalized_gamma import GeneralizedGamma
from mlecore.families.generalized_pareto import GeneralizedPareto
from mlecore.families.geometric import Geometric
from mlecore.families.gev import GEV
from mlecore.families.gompertz import Gompertz
from mlecore.families.gumbel import Gumbel
from mlecore.families.half_normal import HalfNormal
from mlecore.families.inverse_gamma import InverseGamma
from mlecore.families.inverse_gaussian import InverseGaussian
from mlecore.families.laplace import Laplace
from mlecore.families.logistic import Logistic
from mlecore.families.loglogistic import Loglogistic
from mlecore.families.lognormal import Lognormal
from mlecore.families.logseries import Logseries
from mlecore.families.mixture import Mixture
from mlecore.families.negative_binomial import NegativeBinomial
from mlecore.families.normal import Normal
from mlecore.families.pareto import Pareto
from mlecore.families.poisson import Poisson
from mlecore.families.rayleigh import Rayleigh
from mlecore.families.skew_normal import SkewNormal
from mlecore.families.student_t import StudentT
from mlecore.families.uniform import Uniform
from mlecore.families.von_mises import VonMises
from mlecore.families.weibull import Weibull
from mlecore.families.zeros import Hurdle, ZeroInflated
from mlecore.formatting import listed

__all__ = ["EVERYDAY", "FAMILIES", "REGRESSIONS", "Family", "Parameter", "get_family", "get_regression"]

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        Normal(),
        Poisson(),
        Binomial(),
        Bernoulli(),
        Geometric(),
        NegativeBinomial(),
        Exponential(),
        Gamma(),
        Lognormal(),
        Weibull(),
        Beta(),
        StudentT(),
        Cauchy(),
        Laplace(),
        Logistic(),
        Uniform(),
        Gumbel(),
        GEV(),
        GeneralizedPareto(),
        Pareto(),
        Loglogistic(),
        InverseGamma(),
        InverseGaussian(),
        Gompertz(),
        GeneralizedGamma(),
        Rayleigh(),
        HalfNormal(),
        SkewNormal(),
        ExGaussian(),
        VonMises(),
        BetaBinomial(),
        Logseries(),
    )
}

#: Those that the app lists in its menus.
EVERYDAY = {name: family for name, family in FAMILIES.items() if family.everyday}
REGRESSIONS = {name: family for name, family in FAMILIES.items() if family.is_glm and family.for_regression() is family}

_OTHER_NAMES = {"gaussian": "normal", "t": "student_t", "negbin": "negative_binomial", "log_normal": "lognormal"}
_WITH_ZEROS = {wrapper.kind: wrapper for wrapper in (ZeroInflated, Hurdle)}
_WRAPPED = "zero_inflated(poisson), hurdle(gamma) or mixture(normal, normal), for example"


def get_family(name: str | Family) -> Family:
    if isinstance(name, Family):
        return name
    if not (call := re.fullmatch(r"([^(]*)\((.*)\)\s*", str(name)[:500])):
        return _plain(name)
    if "(" in call[2]:
        raise DataError(
            "A mixture, a hurdle or extra zeros can be built only from plain families, not from each other."
        )
    kind, parts = _key(call[1]), [_plain(part) for part in call[2].split(",")]
    if kind == "mixture":
        return Mixture(*parts)
    if kind not in _WITH_ZEROS or parts[1:]:
        raise DataError(f"There is no family called {name}. Write {_WRAPPED}.")
    return _WITH_ZEROS[kind](parts[0])


def _key(name: object) -> str:
    return str(name).strip().lower().replace(" ", "_").replace("-", "_")


def _plain(name: object) -> Family:
    if (key := _key(name)).startswith(("mixture", *_WITH_ZEROS)):
        raise DataError(f"Name the family in brackets: {_WRAPPED}.")
    if family := FAMILIES.get(_OTHER_NAMES.get(key, key)):
        return family
    close = get_close_matches(key, FAMILIES, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose {listed(FAMILIES, 'or')}."
    raise DataError(f"There is no family called {name}. {hint}")


def get_regression(name: str | Family) -> Family:
    if not (family := get_family(name).for_regression()).link:
        raise DataError(f"The {family.adjective} family has no centre for a formula to give. Choose another.")
    return family
