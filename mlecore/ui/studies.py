"""The controls that choose an example and a simulated study in the lesson on uncertainty."""

from collections.abc import Iterable, Mapping

import streamlit as st

from mlecore.lessons.examples import EXAMPLES, Example
from mlecore.lessons.experiments import MOST_N, MOST_SAMPLES
from mlecore.tables.datasets import DATASETS
from mlecore.ui import controls
from mlecore.ui.display import plain


def caption(words: str) -> None:
    st.caption(plain(words), width=520)


def model(examples: Mapping[str, Example] = EXAMPLES, scope: str = "") -> Example:
    return examples[controls.choice("model", "Model", {key: e.title for key, e in examples.items()}, scope=scope)]


def data_set(keys: Iterable[str], scope: str) -> str:
    return controls.choice("data", "Data", {key: DATASETS[key].title for key in keys}, scope=scope)


def true_value(example: Example) -> float:
    usual = example.truth[example.name]
    step = 1 if usual > 2 else 0.05 if usual < 1 else 0.5
    return controls.number("truth", f"True {example.symbol}", usual, *example.truth_range, example.key, step)


def size(example: Example) -> int:
    return controls.whole("n", "Sample size n", example.usual_n, 5, MOST_N, example.key, 5)


def samples(usual: int = 2000, scope: str = "") -> int:
    return controls.whole("samples", "Samples", usual, 100, MOST_SAMPLES, scope, 1000)
