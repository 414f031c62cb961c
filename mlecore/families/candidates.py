"""The families that a ranking tries beyond the everyday ones, when the data call for them."""

from mlecore.families import get_family

_HEAVY_AND_POSITIVE = ("loglogistic", "inverse_gamma", "generalized_pareto", "pareto")

HEAVY_TAILED = tuple(map(get_family, (*_HEAVY_AND_POSITIVE, "gev", "beta_binomial")))
HEAVY_HURDLES = tuple(get_family(f"hurdle({name})") for name in _HEAVY_AND_POSITIVE)
MIXTURES = tuple(get_family(f"mixture({name}, {name})") for name in ("normal", "lognormal", "poisson", "binomial"))
#: For a sample with extra zeros, a hurdle is the same distribution in other parameters.
ZERO_INFLATED = tuple(get_family(f"zero_inflated({name})") for name in ("poisson", "negative_binomial", "binomial"))
HURDLES = tuple(get_family(f"hurdle({name})") for name in ("gamma", "lognormal", "weibull", "exponential", "beta"))
