from mlecore.ui import room
from tests.pages.visitor import Visitor


def upload(visitor, rows):
    visitor.app.get("file_uploader")[0].upload("table.csv", b"y\n" + b"1.5\n2.5\n" * (rows // 2))
    return visitor.run()


def test_large_tables_share_a_bounded_room_and_small_ones_always_fit(monkeypatch):
    monkeypatch.setattr(room, "SHARED_BYTES", 500_000)
    monkeypatch.setattr(room, "_held", type(room._held)())
    first = upload(Visitor("your_data"), 100_000)
    assert "100,000 rows" in first.text
    assert "90,000 rows" in upload(first, 90_000).text, "a visitor's new table takes the place of their old one"

    second = upload(Visitor("your_data"), 100_000)
    assert "other large tables" in second.errors[0]
    assert "1,000 rows" in upload(second, 1000).text

    first.click("Forget this table")
    assert "100,000 rows" in upload(second, 100_000).text
