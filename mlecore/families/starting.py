"""What the starts of several families share."""

import numpy as np

from mlecore.domains import Values
from mlecore.families.base import Family, Point
from mlecore.families.sample import Sample

#: A start near a limit is within about this much of the limit's log-likelihood.
_MARGIN = 3.0


def ends(sample: Sample) -> tuple[Values, Values]:
    """The smallest and the largest value."""
    many = sample.y.ndim > 1
    return sample.y.min(-1, keepdims=many), sample.y.max(-1, keepdims=many)


def skewness(sample: Sample) -> Values:
    z = (sample.y - sample.mean) / np.sqrt(sample.variance)
    return sample.average(z * z * z)


def rivals(family: Family, sample: Sample, start: Point, near_limits: list[Point]) -> list[Point]:
    """Of points near limits that the family never reaches, those where the likelihood may be above its peak."""
    floor, *heights = (sample.total(family.log_density(sample.y, *point)) for point in (start, *near_limits))
    return [point for point, height in zip(near_limits, heights, strict=True) if height > floor - _MARGIN]
