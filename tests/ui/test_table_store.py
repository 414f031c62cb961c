import gc
import time
import weakref

import pytest

from mlecore.ui import internals, table_store
from tests.pages.visitor import Visitor


@pytest.fixture(autouse=True)
def small_room(monkeypatch):
    monkeypatch.setattr(table_store, "SHARED_BYTES", 500_000)
    monkeypatch.setattr(table_store, "_seats", {})


def upload(visitor, rows):
    visitor.app.get("file_uploader")[0].upload("table.csv", b"y\n" + b"1.5\n2.5\n" * (rows // 2))
    return visitor.run()


def seat_of(visitor):
    return table_store._seats[visitor.app.session_state["seat"]]


def leave(visitor, monkeypatch):
    monkeypatch.setattr(internals, "is_connected", lambda session: session != "gone")
    monkeypatch.setattr(internals, "close", lambda session: None)
    seat_of(visitor).sessions = {"gone"}


def test_large_tables_share_a_bounded_room_and_small_ones_always_fit():
    first = upload(Visitor("your_data"), 100_000)
    assert "100,000 rows" in first.text
    assert "90,000 rows" in upload(first, 90_000).text, "a visitor's new table takes the place of their old one"

    second = upload(Visitor("your_data"), 100_000)
    assert "other large tables" in second.errors[0]
    assert "1,000 rows" in upload(second, 1000).text

    first.click("Forget this table")
    assert "100,000 rows" in upload(second, 100_000).text


def test_the_table_of_a_visitor_who_is_away_gives_way_first(monkeypatch):
    first = upload(Visitor("your_data"), 100_000)
    table = weakref.ref(seat_of(first).table.frame)
    leave(first, monkeypatch)
    assert "100,000 rows" in upload(Visitor("your_data"), 100_000).text
    gc.collect()
    assert table() is None


def test_a_table_is_kept_for_30_minutes_and_no_longer(monkeypatch):
    visitor = upload(Visitor("your_data"), 10)
    seat, now = seat_of(visitor), time.monotonic()
    assert not table_store.sweep(now + 10**6), "a visitor who is here keeps it"
    leave(visitor, monkeypatch)
    assert not table_store.sweep(now + 10**6 + 29 * 60) and seat.table
    assert table_store.sweep(now + 10**6 + 30 * 60) and seat.table is None
