"""A visitor that speaks Streamlit's websocket protocol without a browser, so that one machine can play a class."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import requests
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import FileUploaderState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

from tests.harness import Server

PATIENCE = 120
_KINDS = ("selectbox", "button_group", "number_input", "checkbox", "slider", "file_uploader")


@dataclass
class Widget:
    kind: str
    proto: Any
    fragment: str

    def changes(self) -> list[WidgetState]:
        """What a visitor could do with one click."""
        proto = self.proto
        values: list[dict[str, Any]] = []
        if self.kind == "selectbox":
            values = [{"string_value": option} for option in proto.options]
        elif self.kind == "button_group":
            values = [{"string_array_value": {"data": [option.content]}} for option in proto.options]
        elif self.kind == "checkbox":
            values = [{"bool_value": on} for on in (True, False)]
        elif self.kind == "slider":
            values = [{"double_array_value": {"data": [proto.min + k * proto.step]}} for k in range(100)]
        elif self.kind == "number_input" and proto.set_value:
            values = [{"double_value": min(proto.value + k * proto.step, proto.max)} for k in range(4)]
        return [WidgetState(id=proto.id, **value) for value in values]


class Client:
    def __init__(self, server: Server, socket: Any, inspect: Callable[[bytes], None]) -> None:
        self.server, self._socket, self._inspect = server, socket, inspect
        self.widgets: dict[str, Widget] = {}
        self.errors: list[str] = []
        self._page = self._query = self._session = self._script = ""
        self._states: dict[str, WidgetState] = {}

    async def open(self, page: str, query: str = "") -> float:
        """Each action returns the seconds until the server had finished answering."""
        self._page, self._query, self._script, self._states, self.widgets = page, query, "", {}, {}
        return await self._rerun("")

    async def change(self, state: WidgetState) -> float:
        self._states[state.id] = state
        return await self._rerun(self.widgets[state.id].fragment)

    async def upload(self, name: str, content: bytes) -> float:
        uploader = next(widget for widget in self.widgets.values() if widget.kind == "file_uploader")
        request: Any = {"request_id": name, "file_names": [name], "session_id": self._session}
        await self._socket.send(BackMsg(file_urls_request=request).SerializeToString())
        while not (message := await self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        await asyncio.to_thread(self._put, urls.upload_url, name, content)
        info: Any = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        files = FileUploaderState(uploaded_file_info=[info])
        return await self.change(WidgetState(id=uploader.proto.id, file_uploader_state_value=files))

    def _put(self, path: str, name: str, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False
            token = str(http.get(f"{self.server.url}/_stcore/health").cookies["_streamlit_xsrf"])
            http.put(self.server.url + path, files={name: content}, headers={"X-Xsrftoken": token}).raise_for_status()

    async def _receive(self) -> Any:
        raw = await asyncio.wait_for(self._socket.recv(), PATIENCE)
        self._inspect(raw)
        return ForwardMsg.FromString(raw)

    async def _rerun(self, fragment: str) -> float:
        state: Any = {
            "page_name": self._page,
            "page_script_hash": self._script,
            "query_string": self._query,
            "fragment_id": fragment,
            "widget_states": {"widgets": self._states.values()},
        }
        before, started = self.widgets, time.perf_counter()
        self.widgets = {key: widget for key, widget in before.items() if fragment and widget.fragment != fragment}
        await self._socket.send(BackMsg(rerun_script=state).SerializeToString())
        while True:
            message = await self._receive()
            self._session = message.new_session.initialize.session_id or self._session
            self._script = message.navigation.page_script_hash or self._script
            kind = message.delta.new_element.WhichOneof("type")
            if kind == "exception":
                self.errors.append(message.delta.new_element.exception.message)
            elif kind in _KINDS:
                proto = getattr(message.delta.new_element, kind)
                known = before.get(proto.id) if kind == "number_input" and not proto.set_value else None
                self.widgets[proto.id] = known or Widget(kind, proto, message.delta.fragment_id)
            if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self._states = {key: value for key, value in self._states.items() if key in self.widgets}
                return time.perf_counter() - started


@asynccontextmanager
async def connect(server: Server, inspect: Callable[[bytes], None] = lambda _: None) -> AsyncIterator[Client]:
    """`inspect` sees every message that the server sends to this visitor."""
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with websockets.connect(
        address, max_size=None, ping_interval=None, proxy=None, open_timeout=PATIENCE
    ) as socket:
        yield Client(server, socket, inspect)
