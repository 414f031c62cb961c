"""The text of a link. docs/links.md has the format."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from mlecore.errors import DataError
from mlecore.tables.values import read_values

VERSION = "2"
LONGEST = 7000
"""Servers and proxies commonly refuse addresses beyond 8,000 characters."""

PROGRESS = "done"
_LENGTH = "len"
# Added on the way by mail, chat and social sites, or read by Streamlit itself.
_FOREIGN = re.compile(r"utm_\w+|mc_\w+|_g[al]|\w*clid|igshid|si|ref|ref_src|embed|embed_options")
_TYPED = ("values", "density")

_FIRST_STEPS_1 = {
    "single_value": "two_views",
    "many_observations": "sample",
    "normal_mle": "fit",
    "linear_regression": "line",
}
_DEFAULTS_1 = {
    ("single_value", "slices"): {"family": "poisson"},
    ("many_observations", "recap"): {"exercise": "three_logs"},
    ("many_observations", "sample"): {"data": "counts"},
    ("many_observations", "narrowing"): {"data": "counts"},
    ("normal_mle", "regions"): {"data": "normal_sample"},
    ("linear_regression", "line"): {"data": "heights_weights"},
}


def write(values: Mapping[str, str]) -> str:
    """Typed text has no fixed form, so its length goes ahead of it to show whether the link was cut short."""
    lengths = {_LENGTH: ",".join(str(len(values[key])) for key in _TYPED if key in values)}
    query = urlencode({"v": VERSION, **(lengths if lengths[_LENGTH] else {}), **values}, safe=",")
    if len(query) > LONGEST:
        raise DataError("What you typed is too long for a link. Share fewer values, or a seeded sample.")
    return query


def read(page: str, query: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The view that a link asks for, and the keys that cannot be trusted."""
    link = {key: text for key, text in query.items() if key != PROGRESS and not _FOREIGN.fullmatch(key)}
    version = link.pop("v", "1")
    damaged = ["v"] * (version not in ("1", VERSION))
    if version == "1" and is_view(query):
        link = _from_version_1(page, link)
    if (lengths := link.pop(_LENGTH, None)) is not None:
        found = [key for key in _TYPED if key in link]
        wanted = lengths.split(",")
        damaged += [key for key, length in zip(found, wanted, strict=False) if str(len(link[key])) != length]
        damaged += ["the end of the link"] * (len(found) < len(wanted))
    return {key: text for key, text in link.items() if key not in damaged}, damaged


def is_view(query: Mapping[str, str]) -> bool:
    return any(key != PROGRESS and not _FOREIGN.fullmatch(key) for key in query)


def _from_version_1(page: str, link: dict[str, str]) -> dict[str, str]:
    """Spell out the defaults that have since moved. Version 1 hid no answers."""
    if page in _FIRST_STEPS_1:
        link = {"step": _FIRST_STEPS_1[page]} | link
    # Version 1 took line ends and semicolons alike for gaps in one list.
    joined = " ".join(link.get("values", "").replace(";", " ").split())
    if joined and not _is_readable(link["values"]) and _is_readable(joined):
        link = link | {"values": joined}
    return {"shown": "1"} | _DEFAULTS_1.get((page, link.get("step", "")), {}) | link


def _is_readable(values: str) -> bool:
    try:
        read_values(values)
    except DataError:
        return False
    return True
