"""What a reader should be told about where a fit ended."""

from collections.abc import Iterator, Sequence

from mlecore.formatting import listed, number
from mlecore.models.base import Maximum

#: A peak within this of the top would lie in a 95% interval.
_RIVAL = 1.92


def edge_note(names: Sequence[str], is_robust: bool) -> str:
    verb, pronoun = ("is", "it") if len(names) == 1 else ("are", "them")
    intervals = "The plain fit’s intervals" if is_robust else "The intervals still"
    return (
        f"{listed(names)} {verb} on the edge of what is possible, where curvature gives no standard error. "
        f"{intervals} bound {pronoun}."
    )


def peak_notes(top: Maximum, has_moved: bool) -> Iterator[str]:
    if has_moved:
        yield "A profile or a test met higher ground, so the fit has moved to the peak there."
    if top.others:
        gap = top.loglik - top.others[0].loglik
        rival = " The data hardly choose between the two, and intervals may cover only this one." * (gap < _RIVAL)
        yield (
            f"The likelihood has several peaks, and this is the highest of the {len(top.others) + 1} found. "
            f"The next is {number(gap, 3)} lower in log-likelihood.{rival}"
        )
