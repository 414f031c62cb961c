"""The only code that reaches inside Streamlit or its web server. Check it whenever Streamlit's pin moves."""

from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlecore.tables.limits import MAX_BYTES

# The web server would pass any upload over 1 MB through a temporary file on disk.
MultiPartParser.spool_max_size = 2 * MAX_BYTES


def session() -> str:
    context: Any = get_script_run_ctx()
    return context.session_id


def is_connected(session: str) -> bool:
    return not Runtime.exists() or bool(Runtime.instance().is_active_session(session))


def close(session: str) -> None:
    """End a disconnected session. Streamlit itself does so only when some other visitor leaves."""
    if Runtime.exists():
        Runtime.instance()._close_inactive_session_on_event_loop(session)


def drop_upload(file_id: str) -> None:
    """Streamlit would keep every upload until the visit ends, however many followed it."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)
