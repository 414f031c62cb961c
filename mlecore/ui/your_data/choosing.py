"""Choosing among the columns of the loaded table."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from mlecore.errors import DataError
from mlecore.lessons.your_data import hints
from mlecore.lessons.your_data.groups import MOST_GROUPS
from mlecore.models.variables import level_name
from mlecore.tables.columns import yes_or_no
from mlecore.tables.doubts import is_censored
from mlecore.ui import controls, loading, own_table, view
from mlecore.ui.frame import Waiting
from mlecore.ui.own_table import OwnTable

NONE = "`none`"  # No column has a backquote in its name.


def loaded_table(example: str, purpose: str) -> OwnTable:
    """The table, or else an invitation to load one, which ends the step."""
    if loaded := own_table.loaded():
        return loaded
    st.markdown(purpose)
    st.info("No table is loaded yet.", icon=":material/table:")
    with controls.row():
        st.button("Load your own", on_click=controls.assign, args=("step", "table"))
        st.button("Try an example", on_click=loading.load_example, args=(example,), key="try_example")
    raise Waiting


def measured_columns(loaded: OwnTable, or_none: bool = False) -> list[str]:
    """Columns that can be fitted, best guess first. Those in doubt are offered too, so that choosing one says why."""
    frame = loaded.frame

    def find() -> list[str]:
        names = [name for name in frame if _is_measured(frame[name]) and name not in loaded.doubts]
        labels = {hints.status_column(frame, ()) if names[2:] else None}
        labels |= {name for name in names if hints.is_row_number(name, frame[name]) or _is_index(frame[name])}
        return [*(name for name in names if name not in labels), *loaded.doubts, *(n for n in names if n in labels)]

    if not ((names := loaded.remembered("measured", None, find)) or or_none):
        raise DataError(
            "The table has no column of numbers or of yes and no. Check how it was read, in the first step."
        )
    return names


def outcome_columns(loaded: OwnTable) -> list[str]:
    """Those that are measured, and any other with two values."""
    frame = loaded.frame
    pairs = loaded.remembered("pairs", None, lambda: [name for name in frame if hints.levels_of(frame[name], 2)])
    return list(dict.fromkeys([*measured_columns(loaded, or_none=bool(pairs)), *pairs]))


def grouping_columns(loaded: OwnTable, response: str) -> list[str]:
    frame = loaded.frame
    names = loaded.remembered("grouping", None, lambda: [n for n in frame if hints.levels_of(frame[n], MOST_GROUPS)])
    return sorted((name for name in names if name != response), key=lambda name: frame[name].dtype.kind != "O")


def likely_predictors(loaded: OwnTable, names: Sequence[str], response: str) -> list[str]:
    frame = loaded.frame
    status = loaded.remembered("status", response, lambda: hints.status_column(frame, [response]))
    sound = [name for name in dict.fromkeys(names) if name not in (response, status, *loaded.doubts)]
    return [name for name in sound if not (is_censored(frame[name]) or hints.is_row_number(name, frame[name]))]


def _is_measured(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf" or yes_or_no(column) is not None or is_censored(column)


def _is_index(column: pd.Series) -> bool:
    """Such as one row for each year: a fair predictor, but no outcome."""
    return column.dtype.kind == "i" and bool((column.diff().iloc[1:] == 1).all())


def column(key: str, label: str, names: Sequence[str], show: Callable[[str], str] = str) -> str:
    return controls.choice(key, label, {name: show(name) for name in names}, width=168)


def optional_column(
    key: str, label: str, names: Sequence[str], scope: str, none: str = "None", usual: str | None = None
) -> str | None:
    chosen = controls.choice(key, label, {NONE: none} | {name: name for name in names}, usual, scope, 168)
    return None if chosen == NONE else chosen


def level(key: str, label: str, levels: Sequence[object], scope: str, usual: object = None) -> object:
    by_name = {level_name(each): each for each in levels} or {"": None}
    first = level_name(usual) if level_name(usual) in by_name else None
    return by_name[controls.choice(key, label, {name: name for name in by_name}, first, scope, 180)]


def success(frame: pd.DataFrame, response: str, is_binomial: bool) -> object:
    """None where the response is not an outcome with two values, or is 0 and 1 as it stands."""
    if response not in frame or not (levels := hints.levels_of(frame[response], 2)) or levels == [0, 1]:
        return None
    if frame[response].dtype.kind != "O" and not is_binomial:
        return None
    chosen = level("success", "Counts as success", levels, view.digest(response), usual := hints.positive_level(levels))
    return None if chosen == usual and yes_or_no(frame[response]) is not None else chosen


def success_phrase(chosen: object) -> list[str]:
    return [f"counting {level_name(chosen)} as a success"] * (chosen is not None)


def trials(names: Sequence[str], scope: str, usual: str | None = None) -> str | int | None:
    usual = usual if usual in names else None
    if name := optional_column("trials_column", "Trials", names, scope, "The same in every row", usual):
        return name
    count = controls.whole("trials", "Trials in each row", 1, 1, 10**9, scope)
    return count if count > 1 else None


def trials_phrase(trials: str | int | None) -> list[str]:
    return [f"out of {trials} trials" if isinstance(trials, int) else f"out of {trials}"] * (trials is not None)
