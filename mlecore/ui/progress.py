"""Which exercises this visitor has solved. The address holds them, so they outlast the session."""

import streamlit as st

from mlecore.practice import progress

PARAMETER = "done"


def solved() -> frozenset[str]:
    """Those in the address, and any others from this session, since going back restores an older address."""
    st.session_state["solved"] = everything = _in_address()[0].union(st.session_state.get("solved", ()))
    return everything


def is_damaged() -> bool:
    return _in_address()[1]


def carried() -> dict[str, str]:
    """What a link to another page needs in order to keep the progress."""
    return {PARAMETER: progress.write(done)} if (done := solved()) else {}


def record(exercise: str) -> None:
    """The only place that writes the address."""
    st.session_state["solved"] = solved() | {exercise}
    st.query_params.update(carried())


def _in_address() -> tuple[frozenset[str], bool]:
    return progress.read(".".join(st.query_params.get_all(PARAMETER)))
