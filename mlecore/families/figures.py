"""Figures of a sample, or of each in a batch, that several families start from."""

import numpy as np

from mlecore.domains import Values
from mlecore.families.sample import Sample


def ends(sample: Sample) -> tuple[Values, Values]:
    """The smallest and the largest value."""
    many = sample.y.ndim > 1
    return sample.y.min(-1, keepdims=many), sample.y.max(-1, keepdims=many)


def skewness(sample: Sample) -> Values:
    z = (sample.y - sample.mean) / np.sqrt(sample.variance)
    return sample.average(z * z * z)
