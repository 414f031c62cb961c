"""The table that a visitor loaded. It lives in that visitor's session and nowhere else."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st


@dataclass(frozen=True)
class OwnTable:
    title: str
    frame: pd.DataFrame


def keep(table: OwnTable | None) -> None:
    st.session_state["own_table"] = table


def loaded() -> OwnTable | None:
    table: OwnTable | None = st.session_state.get("own_table")
    return table
