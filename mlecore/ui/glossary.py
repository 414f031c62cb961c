"""The terms that the lessons link to."""

import re
from urllib.parse import quote, urlencode

from mlecore.ui import links

TERMS = {
    "AIC": "Twice the number of fitted parameters minus twice the maximum log-likelihood. Among models of the same "
    "response and rows, the lowest is the one estimated to predict new data best.",
    "confidence interval": "A range made by a rule that, over repeated samples, contains the true value a stated "
    "share of the time.",
    "confidence region": "A confidence interval for two or more parameters at once.",
    "coverage": "The share of repeated samples in which an interval contains the true value.",
    "curvature": "The second derivative of the log-likelihood. The more negative it is at the peak, the sharper the "
    "peak and the smaller the standard error.",
    "density": "Probability per unit of a continuous quantity. Areas under it are probabilities; its height is not, "
    "and can exceed 1.",
    "Hessian": "The table of all second derivatives of the log-likelihood. Minus its value at the peak is the observed "
    "information, whose inverse estimates the covariance of the estimates.",
    "independent": "Observations are independent when, for given parameter values, knowing some of them says nothing "
    "about the others. Their probabilities then multiply.",
    "likelihood": "The probability, or density, of the data that you observed, read as a function of the parameters. "
    "It is not the probability of the parameters.",
    "likelihood ratio": "One likelihood divided by another for the same data: how many times better the first "
    "candidate predicted them.",
    "likelihood ratio test": "A test of a model against a larger one that contains it. If the smaller is true, twice "
    "the gain in log-likelihood roughly follows a known distribution, usually χ².",
    "link function": "The function of the mean that a generalised linear model sets equal to a straight line in the "
    "predictors, such as the log or the logit.",
    "log-likelihood": "The natural logarithm of the likelihood. It peaks at the same place, and turns a product into "
    "a sum.",
    "maximum likelihood estimate": "The parameter value at which the likelihood is highest, or MLE. It is written "
    "with a hat.",
    "overdispersion": "More variation in counts than the model allows; for a Poisson model, a variance above the mean.",
    "p-value": "The chance of a result at least this extreme if the value or model being tested were true. It is not "
    "the chance that it is true.",
    "parameter": "A number that picks one distribution out of a family, such as the mean of a Poisson distribution.",
    "profile likelihood": "The likelihood of one parameter when all the others are refitted at each of its values.",
    "relative likelihood": "The likelihood divided by its maximum, so that it runs from 0 to 1.",
    "residual": "An observed value minus the value that the model expects for it.",
    "score": "The slope of the log-likelihood with respect to a parameter.",
    "separation": "When the predictors split successes from failures with no overlap, so that a logistic regression "
    "has no maximum.",
    "standard error": "An estimate of how much an estimate would vary from sample to sample, as a standard deviation.",
    "Wald interval": "The estimate plus or minus a multiple of its standard error: 1.96 of them for 95%.",
}

_MENTION = re.compile(r"\[\[(?:([^\[\]|]+)\|)?([^\[\]|]+)\]\]")


def linked(markdown: str) -> str:
    """Turn `[[term]]` and `[[words|term]]` into links to the glossary, with the definition shown on hover."""

    def link(mention: re.Match[str]) -> str:
        words, term = mention.groups()
        return f'[{words or term}](./?{urlencode({"term": term} | links.carried(), quote_via=quote)} "{TERMS[term]}")'

    return _MENTION.sub(link, markdown)
