"""Choosing the data for a lesson: a prepared example, typed values, a seeded sample, or the visitor's own table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

import mlecore
from mlecore.errors import DataError
from mlecore.families import EVERYDAY, FAMILIES, Family
from mlecore.inference.fit import Fit
from mlecore.lessons import stories
from mlecore.tables import columns, downloads
from mlecore.tables.datasets import DATASETS
from mlecore.tables.doubts import is_censored
from mlecore.tables.values import MAX_VALUES, read_values
from mlecore.ui import controls, own_table, view
from mlecore.ui.display import plain
from mlecore.ui.frame import Waiting

FAMILY_TITLES = {name: family.title for name, family in EVERYDAY.items()}
MOST_TRIALS = 1_000_000
_ONLY_EXACT = "The lessons need exact values. The Your data page fits limits, as censored values."

_TYPED = {
    "counts": ("Three plots: 3, 2, 5", stories.THREE_PLOTS, "poisson", (3.0,)),
    "plots": ("Forty plots", stories.FORTY_PLOTS, "poisson", None),
    "light": ("Ten speeds of light", stories.TEN_SPEEDS, "normal", None),
    "three": ("Three values: 41, 70, 10", (41, 70, 10), "normal", (50.0, 10.0)),
    "lab": ("Ten counts out of 10", (2, 2, 0, 0, 3, 1, 3, 3, 4, 3), "binomial", (0.3,)),
}
_SAMPLES = {
    "normal_sample": ("value", "normal"),
    "horse_kicks": ("deaths", "poisson"),
    "discoveries": ("count", "negative_binomial"),
    "michelson": ("speed", "normal"),
    "galton": ("child", "normal"),
    "newcomb": ("time", "student_t"),
    "rivers": ("length", "lognormal"),
    "aircondit": ("hours", "exponential"),
    "swiss": ("agriculture", "beta"),
}
_LINES = {
    "heights_weights": ("weight", "height", None),
    "galton": ("parent", "child", None),
    "cars": ("speed", "dist", None),
    "zombies": ("weight", "height", None),
    "seedlings": ("nitrate", "count", None),
    "crabs": ("width", "satellites", None),
    "garden": ("nitrate", "count", None),
    "challenger": ("temperature", "damaged", None),
    "beetles": ("dose", "killed", "exposed"),
}


@dataclass(frozen=True)
class Sample:
    y: Any
    family: Family
    label: str = "value"
    truth: Sequence[float] | None = None
    start: Sequence[float] | None = None
    """A guess worth starting from."""
    source: str = ""

    def fit(self) -> Fit:
        return mlecore.fit(self.family, self.y)


@dataclass(frozen=True)
class Scatter:
    frame: pd.DataFrame
    x: str
    y: str
    trials: str | int | None = None
    source: str = ""

    @classmethod
    def of(cls, points: Sequence[tuple[float, float]]) -> Scatter:
        return cls(pd.DataFrame(points, columns=["x", "y"]), "x", "y")

    def fit(self, family: str) -> Fit:
        return mlecore.regress(f"`{self.y}` ~ `{self.x}`", self.frame, family=family, trials=self.trials)

    def centred(self) -> Scatter:
        rows, name = self.frame.dropna(subset=[self.x, self.y]), f"{self.x} minus its mean"
        return replace(self, frame=rows.assign(**{name: rows[self.x] - rows[self.x].mean()}), x=name)


def with_its_trials(family: Family) -> Family:
    return family.out_of(controls.whole("trials", "Trials N", 10, 1, MOST_TRIALS)) if family.needs_trials else family


def seed(label: str = "Seed") -> int:
    return controls.whole("seed", label, 1, 0, 999_999)


def fresh_luck(label: str) -> int:
    """A seed that a button steps on, for a reader who has not heard of seeds."""
    with view.current().keeping_the_guess():
        seed = controls.counter("scatter")
    st.button(
        label, icon=":material/casino:", type="tertiary", on_click=controls.assign, args=("scatter", str(seed + 1))
    )
    return seed


def sample(sources: Sequence[str], family: str | None = None, default: str | None = None) -> Sample:
    """`sources` are the prepared examples to offer. Without a fixed `family`, the visitor chooses one."""
    options = {key: _TYPED[key][0] if key in _TYPED else DATASETS[key].title for key in sources}
    source = _source(options | {"typed": "Type or paste values", "simulated": "Simulate a sample"}, default)
    usual = _TYPED[source][2] if source in _TYPED else _SAMPLES.get(source, ("", "poisson"))[1]
    chosen = FAMILIES[family or controls.choice("family", "Distribution", FAMILY_TITLES, usual, source, 190)]
    chosen = with_its_trials(chosen)
    if source == "simulated":
        return _simulated(chosen)
    if source == "own":
        name, own = _own_column("column", "Column", 0)
        return Sample(own.dropna().to_numpy(), chosen, name)
    if source == "typed":
        return Sample(_typed_values("41, 70, 10, 55, 48" if family == "normal" else "3, 2, 5"), chosen)
    is_usual = chosen.name == usual
    if source in _TYPED:
        _, values, _, start = _TYPED[source]
        label = stories.LABELS.get(source, "value")
        return Sample(np.array(values, float), chosen, label, None, start if is_usual else None, source * is_usual)
    column, truth = _SAMPLES[source][0], DATASETS[source].truth
    true_values = list(truth.values()) if truth and is_usual else None
    return Sample(_bundled(source)[column].to_numpy(), chosen, column, true_values, source=source * is_usual)


def _typed_values(first: str) -> np.ndarray:
    hint = "One value a line, as in a spreadsheet column, or a list with commas, spaces or semicolons."
    typed = controls.text("values", "Values", first, lines=True, height=68, help=hint, width=380)
    try:
        read = read_values(typed)
    except DataError as error:
        if error.topic != "decimal":
            raise
        marks = {"ask": "Choose…", ",": "Comma: 1,234 is about 1", ".": "Point: 1,234 is over 1,000"}
        if (mark := controls.choice("decimal", "Decimal mark", marks, scope=view.digest(typed))) == "ask":
            raise
        read = read_values(typed, mark)
    if read.limits:
        raise DataError(f"“{read.limits[0]}” is a limit and not a value. {_ONLY_EXACT}")
    st.caption(plain(read.describe()))
    return read.values


def scatter(sources: Sequence[str], own: bool = True, default: str | None = None, scope: str = "") -> Scatter:
    """One predictor and one response. Steps with one `scope` share their choice of data, but not of columns."""
    titles = {"ten_cars": "Ten cars"} | {key: item.title for key, item in (DATASETS | downloads.COURSE_FILES).items()}
    source = _source({key: titles[key] for key in sources}, default, own, scope)
    if source == "ten_cars":
        return ten_cars()
    if source in DATASETS:
        return bundled_scatter(source)
    if source != "own":
        return Scatter(_course_file(source), *_LINES[source])
    (x, xs), (y, ys) = _own_column("x", "Predictor x", 0, scope), _own_column("y", "Response y", 1, scope)
    if x == y:
        raise DataError("The predictor and the response are the same column. Choose two different ones.")
    # A backquote would end the column's name in a formula.
    x, y = (name.replace("`", "ˋ") for name in (x, y))
    return Scatter(pd.DataFrame({x: xs, y: ys}), x, y, source="own")


def with_trials(data: Scatter) -> Scatter:
    """The visitor's own successes, with how many tries each had."""
    table, scope = own_table.loaded(), view.digest(data.y)
    if data.source != "own" or table is None:
        return data
    options = {"": "The same in every row"} | {name: name for name in _numeric(table.frame) if name not in data.frame}
    if name := controls.choice("trials_column", "Trials", options, scope=scope, width=190):
        return replace(data, frame=data.frame.assign(**{name: columns.as_numbers(table.frame[name])}), trials=name)
    count = controls.whole("trials", "Trials in each row", 1, 1, MOST_TRIALS, scope)
    return replace(data, trials=count if count > 1 else None)


def ten_cars() -> Scatter:
    return Scatter(stories.ten_cars(), *stories.CAR_COLUMNS, source="ten_cars")


def bundled_scatter(key: str) -> Scatter:
    return Scatter(_bundled(key), *_LINES[key], source=key)


def _source(options: Mapping[str, str], default: str | None, own: bool = True, scope: str = "") -> str:
    options = {**options, **({"own": "Your table"} if own and own_table.loaded() else {})}
    return controls.choice("data", "Data", options, default, scope)


def _bundled(key: str) -> pd.DataFrame:
    st.caption(plain(f"{DATASETS[key].description} {DATASETS[key].credit}."), width=420)
    return DATASETS[key].load()


def _simulated(family: Family) -> Sample:
    n = controls.whole("n", "Sample size n", 30, 1, MAX_VALUES, step=10)
    rng = np.random.default_rng(seed())
    truth = controls.parameters("true_", "True", family.parameters, scope=family.name)
    try:
        with np.errstate(all="ignore"):
            y = np.asarray(family.sample(rng, n, *truth), dtype=float)
        family.check(y)
    except (ValueError, OverflowError):
        raise DataError(
            "These true values give draws that a computer cannot hold, or none at all. Try milder ones."
        ) from None
    return Sample(y, family, truth=truth)


def _numeric(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame if frame[name].dtype.kind in "biufM" or columns.yes_or_no(frame[name]) is not None]


def _own_column(key: str, label: str, usual: int, scope: str = "") -> tuple[str, pd.Series]:
    """Each step keeps its own column, and starts from the one last used by a step of the same `scope`."""
    now, table = view.current(), own_table.loaded()
    now.private = True
    assert table is not None
    frame = table.frame
    if not (names := _numeric(frame) + [name for name in frame if is_censored(frame[name])]):
        raise DataError("Your table has no column of numbers. The Your data page shows how it was read.")
    step, last = now.shown.get("step", ""), controls.recall(key, f"latest.{scope}")
    first = last if last in names else names[min(usual, len(names) - 1)]
    name = controls.choice(key, label, {name: name for name in names}, first, step, width=190)
    for where in (step, f"latest.{scope}"):
        controls.assign(key, name, where, private=True)
    if is_censored(frame[name]):
        raise DataError(f"{columns.first_limit(frame[name])} {_ONLY_EXACT}")
    values = columns.as_numbers(frame[name])
    if missing := int(values.isna().sum()):
        st.caption(f"Missing values left out: {missing:,}.", width="content")
    return name, values


def _course_file(key: str) -> pd.DataFrame:
    """Fetched once the visitor asks, and kept in their session."""
    name = f"course_file.{key}"
    if name not in st.session_state:
        if not st.button("Download it", icon=":material/download:"):
            st.caption("This file is not part of the app. It comes from its author's repository on GitHub.", width=300)
            raise Waiting
        st.session_state[name] = downloads.download(downloads.COURSE_FILES[key].url)
    return st.session_state[name]
