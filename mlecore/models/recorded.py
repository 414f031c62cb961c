"""From what was recorded to checked observations: censoring, truncation, weights and missing values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlecore.domains import Floats, Traceable, Values
from mlecore.errors import DataError
from mlecore.families import Family
from mlecore.families.base import LARGEST, LARGEST_COUNT, Rows, refuse_rows
from mlecore.formatting import listed, number
from mlecore.models.observations import Observations, Ranges, take
from mlecore.tables.censoring import Ends

#: (what the caller gave, its role, whether an end may be open) -> a number, or one for each row.
Reader = Callable[[object, str, bool], Values]


@dataclass(frozen=True)
class Recorded:
    """How the values were recorded. The fields are the keywords of `fit` and `regress`."""

    event: Traceable = None
    upper: Traceable = None
    truncated: Traceable = None
    weights: Traceable = None

    def read(self, reader: Reader) -> "Recorded":
        """With numbers in place of what the caller gave."""
        limits = self.truncated
        if limits is not None:
            if not isinstance(limits, tuple | list) or len(limits) != 2:
                raise DataError("Give truncated as a pair (low, high), with None for an open end: (0, None).")
            limits = [np.nan if end is None else reader(end, "truncation limit", True) for end in limits]
        return Recorded(
            None if self.event is None else reader(self.event, "event", False),
            None if self.upper is None else reader(self.upper, "upper end", True),
            limits,
            None if self.weights is None else reader(self.weights, "weight", False),
        )


def observed(
    family: Family,
    values: Floats | Ends,
    trials: Values,
    recorded: Recorded,
    missing: np.ndarray | None = None,
    labels: Sequence[object] | None = None,
    column: str | None = None,
) -> Observations:
    """`missing` marks rows that lack something else, and `labels` names the rows. The values are from `column`."""
    ends = _ends(values, recorded)
    y = values if ends is None else ends.lower
    assert isinstance(y, np.ndarray)
    missing = np.isnan(y) if missing is None else missing | np.isnan(y)
    for given in (trials, recorded.weights):
        missing = missing | np.isnan(given) if isinstance(given, np.ndarray) else missing
    dropped, used = int(np.count_nonzero(missing)), _used(missing, recorded.weights, column)
    rows = None if used is None else np.flatnonzero(used)
    trials, weights = take(trials, rows), take(recorded.weights, rows)
    if weights is not None:
        weights = None if np.all(weights == 1) else np.full(take(y, rows).size, weights)
    if rows is not None:
        labels = pd.Index(rows) if labels is None else pd.Index(labels)[rows]
    family = family.out_of(trials)
    found = Observations(take(y, rows), trials, range(y.size) if labels is None else labels, dropped, (), weights)
    found = found if used is None else replace(found, used=used)
    if ends is not None:
        found = _censored(found, family, Ends(*(take(part, rows) for part in ends)), rows)
    family.check(found.y, rows, column)
    if (wrapped := family.wrapped(found.y)) is not found.y:
        found = replace(found, y=wrapped)
    if recorded.truncated is not None:
        found = _truncated(found, family, Ranges(*(take(end, rows) for end in recorded.truncated)), rows)
    return replace(found, notes=notes) if (notes := tuple(_notes(found))) else found


def _ends(values: Floats | Ends, recorded: Recorded) -> Ends | None:
    event, upper = recorded.event, recorded.upper
    if isinstance(values, Ends) + (event is not None) + (upper is not None) > 1:
        raise DataError("Say in one way which values are censored: by marks such as <0.5, by event, or by upper.")
    if isinstance(values, Ends):
        return values
    if event is not None:
        event = np.broadcast_to(event, values.shape)
        rule = "event must be 1 where the value was seen and 0 where it is only known to be greater"
        advice = "If it is coded otherwise, compare it with the code for seen, as in status == 2."
        refuse_rows((event != 0) & (event != 1) & ~np.isnan(event), event, None, rule, advice)
        y = np.where(np.isnan(event), np.nan, values)
        return Ends(y, np.where(event == 0, np.inf, y), event == 0)
    if upper is None:
        return None
    lower = np.where(np.isnan(values) & ~np.isnan(upper), -np.inf, values)
    upper = np.where(np.isnan(upper), np.inf, np.broadcast_to(upper, values.shape))
    _refuse(lower > upper, lower, upper, None, "has its ends the wrong way round", "Give the lower end as the value.")
    return Ends(lower, upper, np.zeros(values.size, dtype=bool))


def _used(missing: np.ndarray, weights: Values | None, column: str | None) -> np.ndarray | None:
    """The rows that have all that is needed and some weight; None if all do."""
    if missing.all():
        if column is None:
            cause = "Every value is missing" if missing.size else "There are no values"
            raise DataError(f"{cause}. Give at least one number.", "too-few-rows")
        cause = "Every row lacks a value that the model uses" if missing.size else "The table has no rows"
        raise DataError(f"{cause}. Check the data, or use other columns.", "too-few-rows")
    if weights is not None:
        weights = np.broadcast_to(weights, missing.shape)
        rule = f"A weight says how many observations a row stands for, from 0 to {number(LARGEST_COUNT)}"
        refuse_rows(~missing & ~((weights >= 0) & (weights <= LARGEST_COUNT)), weights, None, rule, "Correct it.")
        if (missing := missing | (weights == 0)).all():
            raise DataError("Every weight is 0, which leaves no observations. Check the weights.", "too-few-rows")
    return ~missing if missing.any() else None


def _censored(found: Observations, family: Family, ends: Ends, rows: Rows) -> Observations:
    lower, upper, strict = ends
    if (exact := lower == upper).all():
        return found
    support = family.support
    if family.discrete:
        low = np.where(strict, np.floor(lower), np.ceil(lower) - 1)
        high = np.where(strict, np.ceil(upper) - 1, np.floor(upper))
    else:
        low = np.where(~strict & (lower == 0), -np.inf, lower) if family.has_zeros else lower
        high = np.where(strict & (upper == 0), -1, upper) if family.has_zeros else upper
    if family.is_circular:
        whole = np.isinf(low) | np.isinf(high)
        for end in (low, high):
            family.check(np.where(np.isinf(end), 0, end), rows)
        low, high = (np.where(whole, end, family.wrapped(np.where(whole, 0, end))) for end in (low, high))
    ranges, possible = _within_support(family, Ranges(low, high))
    advice = f"Its values must be {support.description}. Check the limit, or choose another family."
    _refuse(~(exact | possible), lower, upper, rows, f"is impossible in the {family.adjective} family", advice)
    return _with_ranges(found, family, ranges, exact)


def _within_support(family: Family, ranges: Ranges) -> tuple[Ranges, np.ndarray]:
    """The ranges with ends that cut off nothing made infinite, and whether each holds any of the family's values."""
    (low, high), lowest = ranges, family.support.lower
    has_lowest = family.discrete or family.has_zeros
    possible = (high >= lowest if has_lowest else high > lowest) & (low < family.largest) & (low != high)
    low = np.where(low < lowest if has_lowest else low <= lowest, -np.inf, low)[()]
    return Ranges(low, np.where(high >= family.largest, np.inf, high)[()]), possible


def _with_ranges(found: Observations, family: Family, ranges: Ranges, exact: np.ndarray) -> Observations:
    """A range that holds only one value is exact too."""
    (low, high), support = ranges, family.support
    with np.errstate(all="ignore"):
        first, last = np.maximum(low + family.discrete, support.lower), np.minimum(high, family.largest)
        middle = np.floor((first + last) / 2) if family.discrete else (first + last) / 2
    y = np.where(exact, found.y, np.where(high < np.inf, np.where(low > -np.inf, middle, last), first))
    if (exact := exact | (first == last)).all():
        return replace(found, y=y, censoring=None)
    if (unknown := ~exact & (low == -np.inf) & (high == np.inf)).all():
        raise DataError("No row says anything about its value: each range holds every value. Check the limits.")
    y[unknown] = np.minimum(y[unknown.argmin()], np.broadcast_to(family.largest, y.shape)[unknown])
    return replace(found, y=y, censoring=Ranges(np.where(exact, y, low), np.where(exact, y, high)))


def _truncated(found: Observations, family: Family, given: Ranges, rows: Rows) -> Observations:
    low, high = np.where(np.isnan(given.low), -np.inf, given.low), np.where(np.isnan(given.high), np.inf, given.high)
    y, exact = found.y, found.exact
    advice = "Give them as (low, high), with low below high."
    _refuse(low >= high, low, high, rows, "has its truncation limits the wrong way round", advice)
    if np.max(np.abs([low[np.isfinite(low)].max(initial=0), high[np.isfinite(high)].max(initial=0)])) > LARGEST:
        raise DataError(f"Truncation limits may be at most {number(LARGEST)} in size. Use None for an open end.")
    whole = Ranges(np.floor(low), np.floor(high)) if family.discrete else Ranges(low, high)
    limits = _within_support(family, whole)[0]
    known = found.censoring or Ranges(y, y)
    shared = Ranges(np.maximum(known.low, limits.low), np.minimum(known.high, limits.high))
    outside = np.where(exact, (y <= low) | (y > high), shared.low >= shared.high)
    if outside.any():
        span = (number(float(np.broadcast_to(end, y.shape)[outside.argmax()]), 12) for end in (low, high))
        cause = "could not have been recorded, since only values above {} and up to {} could".format(*span)
        _refuse(outside, known.low, known.high, rows, cause, "Check that value and the truncation limits.")
    if np.isinf(limits.low).all() and np.isinf(limits.high).all():
        return found
    found = replace(found, truncation=limits)
    return found if found.censoring is None else _with_ranges(found, family, shared, exact)


def _refuse(bad: np.ndarray, low: Values, high: Values, rows: Rows, fault: str, advice: str) -> None:
    """Name the first row that is `bad`, by its value or its range."""
    if not bad.any():
        return
    first, count = int(bad.argmax()), np.count_nonzero(bad)
    start, end = (float(np.broadcast_to(x, bad.shape).flat[first]) for x in (low, high))
    shown = f"from {number(start, 12)} to {number(end, 12)}"
    shown = (
        f"up to {number(end, 12)}" if start == -np.inf else f"from {number(start, 12)} up" if end == np.inf else shown
    )
    place = f"Row {(first if rows is None else rows[first]) + 1:,}" if bad.ndim else "Every row"
    more = f" ({count:,} rows in all)" if count > 1 else ""
    raise DataError(f"{place}, {number(start, 12) if start == end else shown}, {fault}{more}. {advice}", "support")


def _notes(found: Observations) -> Iterator[str]:
    if found.censoring:
        yield _censoring_note(found)
    if found.truncation:
        yield "The fit allows for truncation: it describes all values, including those that could not be recorded."
    if found.weights is not None and (found.weights != np.floor(found.weights)).any():
        yield (
            f"The weights count as numbers of observations, {found.n:,.6g} in all. If they are shares or survey "
            "weights, the standard errors and intervals do not hold."
        )


def _censoring_note(found: Observations) -> str:
    assert found.censoring
    low, high = found.censoring
    kinds = {
        "above a limit": (high == np.inf),
        "below a limit": (low == -np.inf) & (high < np.inf),
        "between two limits": (low != high) & (low > -np.inf) & (high < np.inf),
    }
    counts = {
        kind: np.count_nonzero(rows) if found.weights is None else found.weights @ rows for kind, rows in kinds.items()
    }
    parts = [f"{count:,.10g} only known to lie {kind}" for kind, count in counts.items() if count]
    counted = f"Of the {found.n:,.10g} values, some are censored: {listed(parts)}."
    return f"{counted} Each of those counts by the probability of its range."
