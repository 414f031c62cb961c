"""The registry of distributions. A new family is one file in this folder and one line here."""

from difflib import get_close_matches

from mlecore.errors import DataError
from mlecore.families.base import Family, Parameter
from mlecore.families.bernoulli import Bernoulli
from mlecore.families.beta import Beta
from mlecore.families.binomial import Binomial
from mlecore.families.cauchy import Cauchy
from mlecore.families.exponential import Exponential
from mlecore.families.gamma import Gamma
from mlecore.families.geometric import Geometric
from mlecore.families.laplace import Laplace
from mlecore.families.logistic import Logistic
from mlecore.families.lognormal import Lognormal
from mlecore.families.negative_binomial import NegativeBinomial
from mlecore.families.normal import Normal
from mlecore.families.poisson import Poisson
from mlecore.families.student_t import StudentT
from mlecore.families.uniform import Uniform
from mlecore.families.weibull import Weibull
from mlecore.formatting import listed

__all__ = ["FAMILIES", "REGRESSIONS", "Family", "Parameter", "get_family", "get_regression"]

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
    )
}

REGRESSIONS = {name: family for name, family in FAMILIES.items() if family.link and family.for_regression() is family}

_OTHER_NAMES = {"gaussian": "normal", "t": "student_t", "negbin": "negative_binomial", "log_normal": "lognormal"}


def get_family(name: str | Family) -> Family:
    if isinstance(name, Family):
        return name
    key = str(name).strip().lower().replace(" ", "_").replace("-", "_")
    if family := FAMILIES.get(_OTHER_NAMES.get(key, key)):
        return family
    close = get_close_matches(key, FAMILIES, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose {listed(FAMILIES, 'or')}."
    raise DataError(f"There is no family called {name}. {hint}")


def get_regression(name: str | Family) -> Family:
    if not (family := get_family(name).for_regression()).link:
        raise DataError(f"There is no {family.name} regression. The choices are {listed(REGRESSIONS)}.")
    return family
