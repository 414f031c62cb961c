"""The questions about which rows to fit, and about how their values were recorded.

They stay folded away, except one that the table itself raises.
"""

from collections.abc import Collection, Sequence

import pandas as pd
import streamlit as st

from mlecore.errors import DataError
from mlecore.formatting import number, quoted
from mlecore.lessons.your_data import hints
from mlecore.lessons.your_data.rows import RELATIONS, Censoring, Clipped, Condition, Flagged, Limit, Ranged, Rows
from mlecore.tables.doubts import is_censored
from mlecore.ui import controls, view
from mlecore.ui.display import plain
from mlecore.ui.own_table import OwnTable
from mlecore.ui.your_data.choosing import NONE, column, level, optional_column

_ANSWERS = {
    "exact": "Yes",
    "flagged": "No: a column says which",
    "clipped": "No: some are at a limit",
    "ranged": "No: ranges, in two columns",
}
_SIDES = {"larger": "Larger (still going)", "smaller": "Smaller (below a limit)"}
_NUMBER = "`number`"
_MOST_CONDITIONS = 4
_MOST_LEVELS = 200


def rows(loaded: OwnTable, response: str, used: Collection[str] = ()) -> Rows:
    """`used` are the other columns in the model. The answers belong to the response, whichever step asks."""
    frame, scope = loaded.frame, view.digest(response)
    others = [name for name in frame if name != response]
    numeric = [name for name in others if frame[name].dtype.kind in "iuf"]
    status, doubt, repeated = loaded.remembered("hints", (response, *used), lambda: _hints(frame, response, used))
    raised, fold = st.container(), st.expander("Rows, censoring and frequencies", type="compact")
    with fold:
        conditions = _conditions(loaded)
    with raised if doubt else fold:
        censoring = _censoring(loaded, response, numeric, status, doubt)
    with fold, controls.row():
        frequencies = optional_column("frequencies", "Frequencies", numeric, scope, "Each row once")
        low = _limit("after", "Recorded only if above", numeric, scope)
        high = _limit("until", "Recorded only if at most", numeric, scope)
    with raised if repeated else fold:
        cluster = _cluster(others, repeated, scope)
    if isinstance(censoring, Flagged) and censoring.column in used:
        raise DataError(f"{censoring.column} says which values were seen, so it cannot also be a predictor. Remove it.")
    return Rows(conditions, censoring, (low, high), frequencies, cluster)


def leave_out_zeros(name: str) -> None:
    """Set the first free condition to keep the rows where a column is above 0."""
    free = (at for at in range(_MOST_CONDITIONS) if controls.recall(f"only{at}") in (None, NONE))
    at, scope = next(free, _MOST_CONDITIONS - 1), view.digest(name)
    controls.assign(f"only{at}", name, private=True)
    controls.assign(f"relation{at}", "is above", scope, private=True)
    controls.assign(f"value{at}", "0", scope, private=True)


def _hints(frame: pd.DataFrame, response: str, used: Collection[str]) -> tuple[str | None, str, str | None]:
    """A status column; why some values may be censored; and a repeating identifier."""
    repeated, y = hints.identifier(frame, [response, *used]), frame.get(response)
    if y is not None and (is_censored(y) or hints.levels_of(y, 2)):
        return None, "", repeated
    if y is not None and (marked := hints.undetected(y)) is not None:
        return None, f"{marked.sum():,} values of {response} were not detected. Give their limit to use them.", repeated
    if y is not None and (upper := hints.upper_ends(frame, response)):
        return None, f"With {quoted(upper)}, this column may give a range for each value.", repeated
    if status := hints.status_column(frame, [response, *used]):
        return status, f"The column {quoted(status)} may mark values that were cut short.", repeated
    for pile in filter(None, hints.piles(y) if y is not None else ()):
        return None, f"{(y == pile).sum():,} values are exactly {number(pile, 12)}, which may be a limit.", repeated
    return None, "", repeated


def _conditions(loaded: OwnTable) -> tuple[Condition, ...]:
    frame, found = loaded.frame, []
    names = [name for name in frame if frame[name].dtype.kind != "M"]
    for at in range(_MOST_CONDITIONS):
        with controls.row():
            if not (name := optional_column(f"only{at}", "And" if at else "Use only rows where", names, "", "Any row")):
                break
            scope, is_numeric = view.digest(name), frame[name].dtype.kind in "iuf"
            relations = {words: words for words in list(RELATIONS)[: None if is_numeric else 2]}
            relation = controls.choice(f"relation{at}", "Test", relations, "is at least" * is_numeric, scope, 130)
            if is_numeric:
                lowest = float(frame[name].min()) if frame[name].notna().any() else 0.0
                value: object = controls.number(f"value{at}", "Value", lowest, -1e300, 1e300, scope)
            else:
                value = level(f"value{at}", "Value", frame[name].value_counts().index[:_MOST_LEVELS].tolist(), scope)
            found.append(Condition(name, relation, value))
    return tuple(found)


def _censoring(
    loaded: OwnTable, response: str, numeric: Sequence[str], status: str | None, doubt: str
) -> Censoring | None:
    frame, scope, note = loaded.frame, view.digest(response), st.container()
    is_column = response in frame
    is_undetected = is_column and response in loaded.doubts and hints.undetected(frame[response]) is not None
    answers = {key: text for key, text in _ANSWERS.items() if is_column or key in ("exact", "flagged")}
    answers = {NONE: "Not answered"} | answers if doubt else answers
    with controls.row():
        answer = controls.choice("exact", "Was every value seen exactly?", answers, "clipped" * is_undetected, scope)
        if answer == NONE:
            note.warning(plain(f"{doubt} Until you answer, every value is taken as exact."), icon=":material/help:")
        elif is_undetected:
            note.info(plain(doubt), icon=":material/help:")
        if answer == "flagged":
            return _flagged(loaded, response, status)
        if answer == "clipped":
            low, high = hints.piles(frame[response])
            return Clipped(
                _limit("lowest", "Lower limit", numeric, scope, low),
                _limit("highest", "Upper limit", numeric, scope, high),
            )
        if answer == "ranged" and not numeric:
            raise DataError("The table has no other column of numbers for the upper ends. Choose another answer.")
        if answer != "ranged":
            return None
        likely = hints.upper_ends(frame, response)
        return Ranged(column("upper_ends", "Upper ends", sorted(numeric, key=lambda name: name != likely)))


def _flagged(loaded: OwnTable, response: str, status: str | None) -> Flagged:
    frame = loaded.frame
    every = loaded.remembered("flags", None, lambda: {n: hints.levels_of(frame[n], hints.MOST_STATES) for n in frame})
    flags = {name: levels for name, levels in every.items() if levels and name != response}
    if not (name := optional_column("status", "That column", list(flags), view.digest(response), "Choose one", status)):
        raise DataError(
            f"Choose the column that says which values were seen. It may have up to {hints.MOST_STATES} values."
        )
    scope, usual = view.digest(f"{response} {name}"), "smaller" * hints.marks_low_values(name, flags[name])
    seen = level("seen", "Seen exactly where it is", flags[name], scope, hints.seen_level(name, flags[name]))
    return Flagged(
        name, seen, controls.choice("side", "The other true values are", _SIDES, usual, scope, 210) == "smaller"
    )


def _limit(key: str, label: str, numeric: Sequence[str], scope: str, usual: float | None = None) -> Limit:
    options = {NONE: "No limit", _NUMBER: "A number"} | {name: name for name in numeric}
    chosen = controls.choice(key, label, options, NONE if usual is None else _NUMBER, scope, 180)
    if chosen == _NUMBER:
        return float(controls.number(f"{key}_value", f"{label}: value", usual or 0.0, -1e100, 1e100, scope))
    return None if chosen == NONE else chosen


def _cluster(names: Sequence[str], repeated: str | None, scope: str) -> str | None:
    note, names = st.container(), sorted(names, key=lambda name: name != repeated)
    options = {"`unasked`": "Not answered"} if repeated else {}
    options |= {NONE: "Yes"} | {name: f"No: alike within {name}" for name in names}
    chosen = controls.choice("cluster", "Are the rows independent?", options, scope=scope)
    if chosen == "`unasked`":
        message = f"Rows share values of {quoted(repeated)}. If those rows are alike, p-values may be far too small."
        note.info(plain(message), icon=":material/help:")
    return chosen if chosen in names else None
