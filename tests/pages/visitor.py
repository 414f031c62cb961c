"""A visitor without a browser, on Streamlit's AppTest."""

import html
import re

import pyarrow as pa
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

from mlecore.ui.syllabus import PAGES
from tests.harness import ROOT

STEPS = [
    (key, step)
    for key, page in PAGES.items()
    for source in [(ROOT / page.file).read_text(encoding="utf-8")]
    for step in [name or "recap" for name in re.findall(r'\.step\("(\w+)"|lesson\.recap\(', source)] or [None]
]
LESSONS = [page for page, step in STEPS if step == "recap"]


class Visitor:
    def __init__(self, page, **query):
        self.page = page
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        if page != "home":
            self.app.switch_page(PAGES[page].file)
        self.app.query_params.update({key: str(value) for key, value in ({"v": 1, **query} if query else {}).items()})
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception, "\n".join([self.app.exception[0].message, *self.app.exception[0].stack_trace])
        return self

    def open(self, page):
        """Go to another page, as the sidebar does."""
        self.page = page
        self.app.query_params.clear()
        self.app.switch_page(PAGES[page].file)
        return self.run()

    @property
    def memory(self):
        return self.app.session_state["memory"]

    @property
    def shown(self):
        return self.app.session_state["view"].shown

    def widgets(self):
        return [node for node in self.app.main if isinstance(node, Widget) and node.key]

    def widget(self, key):
        """The control with this name in links, or this Streamlit key."""
        (found,) = [w for w in self.widgets() if key in (w.key, name_of(w)) or w.key.split(".")[:2] == [self.page, key]]
        return found

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.run()

    def choices(self, key):
        """The values that a list, a row of buttons or a toggle can take."""
        widget = self.widget(key)
        if isinstance(widget.value, bool):
            return [not widget.value, widget.value]
        # AppTest gives only the labels. The values are the keys of the mapping that made them.
        labels = getattr(widget.format_func, "__self__", widget.options)
        return [[], list(labels), *([value] for value in labels)] if isinstance(widget.value, list) else list(labels)

    def set(self, key, value):
        self.widget(key).set_value(value)
        return self.run()

    @property
    def text(self):
        return " ".join([self.prose, *(node.value for node in self.app.code)])

    @property
    def prose(self):
        """The sentences, formulas and tables on the page, without Markdown's escapes."""
        prose = [node.value for kind in ("markdown", "caption") for node in self.app.main.get(kind)]
        tables = [html.unescape(re.sub("<[^>]+>", " ", node.proto.body)) for node in self.app.main.get("html")]
        return " ".join(_unescaped(" ".join([*prose, *(node.value for node in self.app.latex), *tables])).split())

    @property
    def errors(self):
        return [_unescaped(node.value) for node in self.app.error]

    @property
    def warnings(self):
        return [_unescaped(node.value) for node in self.app.warning]

    @property
    def charts(self):
        """For each chart, its tables by name."""
        return [
            {data.name: pa.ipc.open_stream(data.data.data).read_pandas() for data in node.proto.datasets}
            for node in self.app.get("vega_lite_chart")
        ]


def name_of(widget):
    """Its key, without the edition."""
    return widget.key.partition(".~")[0]


def with_table(frame, page):
    """A visitor who has pasted this table, on the first step of a page."""
    return Visitor("your_data").set("source", "paste").set("pasted", frame.to_csv(index=False)).open(page)


def _unescaped(markdown):
    return re.sub(r"\\([!-/:-@\[\]^_`{-~])", r"\1", markdown).replace("\u2060", "")
