"""The terms that the lessons explain in place."""

import re
from urllib.parse import quote

TERMS = {
    "AIC": "Twice the number of fitted parameters minus twice the maximum log-likelihood. Among models of the same "
    "response and rows, the lowest is the one estimated to predict new data best.",
    "bootstrap": "Simulating many new samples from the fitted model, and fitting each. The spread of those "
    "estimates shows how uncertain yours is.",
    "confidence interval": "A range made by a rule that, over repeated samples, contains the true value a stated "
    "share of the time.",
    "confidence region": "A patch of guesses for two or more parameters at once, made by a rule that, over repeated "
    "samples, catches the true values a stated share of the time.",
    "coverage": "The share of repeated samples in which an interval contains the true value.",
    "curvature": "The second derivative of the log-likelihood. The more negative it is at the peak, the sharper the "
    "peak and the smaller the standard error.",
    "density": "The height of a distribution’s curve: probability per unit, such as per millimetre. The area under "
    "the curve between two values is the probability of falling between them. The height is not a probability, and "
    "can exceed 1.",
    "distribution": "A list, or a curve, that says how probable each possible outcome is.",
    "e-notation": "A short way to write very small or large numbers. The number after the e says how far to move the "
    "decimal point: 2.5e-4 is 0.00025, and 2.5e4 is 25,000.",
    "Greek letters": "Names for numbers that we do not know: α (alpha), β (beta), λ (lambda), μ (mu), σ (sigma) and θ "
    "(theta). A hat, as in λ̂, marks an estimate. A capital sigma, Σ, means “add up”.",
    "Hessian": "The table of all second derivatives of the log-likelihood. Minus its value at the peak is the observed "
    "information, whose inverse estimates the covariance of the estimates.",
    "histogram": "A chart that sorts values into ranges, with a bar on each. The more values fall in a range, the "
    "taller its bar.",
    "independent": "Observations are independent when, for given parameter values, knowing some of them says nothing "
    "about the others. Their probabilities then multiply.",
    "intercept": "The height of a line where x, the number on the bottom axis, is 0.",
    "least squares": "Choosing the line that makes the sum of the squared residuals as small as it can be.",
    "likelihood": "A score for a guess at the parameters: the probability that it gives to the data that you observed "
    "(for measurements, the density). It is not the probability that the guess is right. Formulas call it L.",
    "likelihood ratio": "One likelihood divided by another for the same data: how many times better the first "
    "candidate predicted them.",
    "likelihood ratio test": "A test of a model against a larger one that contains it. If the smaller is true, twice "
    "the gain in log-likelihood roughly follows a known distribution, usually χ².",
    "link function": "The function of the mean that a generalised linear model sets equal to a straight line in the "
    "predictors, such as the log or the logit.",
    "log-likelihood": "The natural logarithm of the likelihood. It peaks at the same place, and turns a product into "
    "a sum.",
    "logarithm": "The power to which a fixed number must be raised to give your number. Here that is e, about 2.718, "
    "and the result is written log or ln. Numbers between 0 and 1 have negative logs, and the log of a product is the "
    "sum of the logs.",
    "maximum likelihood estimate": "The parameter value at which the likelihood is highest, or MLE. It is written "
    "with a hat.",
    "model": "An assumption about how the data came about: a kind of distribution, with parameters to be estimated.",
    "normal distribution": "The bell-shaped curve that often describes measurements. Its mean says where the bell "
    "stands, and its standard deviation how wide it is.",
    "odds": "The probability that something happens, divided by the probability that it does not.",
    "overdispersion": "More variation in counts than the model allows; for a Poisson model, a variance above the mean.",
    "p-value": "The chance of a result at least this extreme if the value or model being tested were true. It is not "
    "the chance that it is true.",
    "parameter": "A number that picks one distribution out of a family, such as the mean of a Poisson distribution.",
    "Poisson distribution": "The distribution of a count of things that turn up at random, each regardless of the "
    "others. Its one parameter is the mean count. It is named after Siméon Poisson.",
    "probability": "The share of a very large number of tries in which something would happen, from 0 to 1.",
    "profile likelihood": "The likelihood of one parameter when all the others are refitted at each of its values.",
    "relative likelihood": "The likelihood divided by its maximum, so that it runs from 0 to 1.",
    "residual": "An observed value minus the value that the model expects for it.",
    "sample": "The values that you have observed. Each one is an observation, and n stands for their number.",
    "score": "In statistics books, the slope of the log-likelihood with respect to a parameter. The first lessons use "
    "the word in its everyday sense, for how well a guess does.",
    "separation": "When the predictors split successes from failures with no overlap, so that a logistic regression "
    "has no maximum.",
    "slope": "How much a line or a curve rises for each step of 1 to the right. It is negative where the line falls.",
    "standard deviation": "A typical distance of the values from their mean. About two thirds of a normal "
    "distribution lies within one standard deviation of its mean.",
    "standard error": "An estimate of how much an estimate would vary from sample to sample, as a standard deviation.",
    "variance": "The square of the standard deviation.",
    "Wald interval": "The estimate plus or minus a multiple of its standard error: 1.96 of them for 95%.",
}

_MENTION = re.compile(r"\[\[(?:([^\[\]|]+)\|)?([^\[\]|]+)\]\]")


def linked(markdown: str) -> str:
    """Turn `[[term]]` and `[[words|term]]` into links that carry the definition, which the browser opens in place."""

    def link(mention: re.Match[str]) -> str:
        words, term = mention.groups()
        return f'[{words or term}](./?term={quote(term)} "{TERMS[term]}")'

    return _MENTION.sub(link, markdown)


def entry(term: str) -> str:
    return f"**{term if term.startswith('e-') else term[0].upper() + term[1:]}.** {TERMS[term]}"
