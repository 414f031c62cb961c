"""A table in any supported form, with any one cell damaged, keeps every other value or says where the trouble is."""

import csv
import datetime
import io
import random
import re

import pytest

from mlecore.errors import DataError
from mlecore.tables.columns import column_of, usable
from mlecore.tables.reading import read_table
from tests.tables.books import spreadsheet, workbook

SLIPS = [
    *["dead", "ND", "l2", "?", "-", "", "NA", "#DIV/0!", "Total", "Mean", "about 5", "<0.5", "12+", "(3)", "5%", "$4"],
    *["2,5", "2.5", "1,234", "1.234", "1.234,5", "1,234.5", "1.234.567", "14,,1", "1 200", "1,4", "0,5", "1e999"],
    *["13/25/2024", "25/13/2024", "01/02/03", "2024-02-30", "12:30", '"', '"a', 'a"', "'", "'a", "\\", "a;b", "a\tb"],
    *["forest.", "FOREST", "# note", "Source: us", "a|b", "x\ny"],
]
EPOCH = datetime.date(1970, 1, 1)


def column(rng, kind, rows):
    """Values, and how to write one with a given decimal mark and date format."""
    if kind == "labels":
        return [rng.choice(["forest", "marsh", "New York", "pré"]) for _ in range(rows)], lambda v, *_: v
    if kind == "names":
        return [f"P{at + 1}" for at in range(rows)], lambda v, *_: v
    if kind == "dates":
        days = [datetime.date(2021, 1, 1) + datetime.timedelta(rng.randrange(1500)) for _ in range(rows)]
        return days, lambda v, mark, form: v.strftime(form)
    low, high, form = {
        "counts": (0, 30, ".0f"),
        "tenths": (-50, 50, ".1f"),
        "thousandths": (1, 9, ".3f"),
        "money": (100, 90_000, ",.2f"),
        "thousands": (100, 90_000, ",.0f"),
    }[kind]
    values = [float(f"{rng.uniform(low, high):{form}}".replace(",", "")) for _ in range(rows)]
    return values, lambda v, mark, _: f"{v:{form}}".translate(str.maketrans(".,", ",." if mark == "," else ".,"))


def damaged_table(rng):
    """The file, the options that a user would give, the true columns, and the damaged place."""
    kinds = ["labels", "names", "dates", "counts", "tenths", "thousandths", "money", "thousands"]
    kinds, rows = [rng.choice(kinds[3:]), *rng.sample(kinds, rng.randrange(4))], rng.choice([5, 8, 25])
    rng.shuffle(kinds)
    columns = {
        name: column(rng, kind, rows) for name, kind in zip(["alpha", "beta", "gamma", "delta"], kinds, strict=False)
    }
    style, mark = rng.choice([",", ";", "\t", "|", " ", "xlsx", "ods"]), rng.choice(".,")
    form = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"])
    is_book = style in ("xlsx", "ods")
    # Nothing in these numbers shows their decimal mark, so a user has to say.
    must_say = "thousands" in kinds or ("thousandths" in kinds and mark == ",")
    options = {"decimal": mark} if must_say or rng.random() < 0.2 else {}
    cells = [[v if is_book else write(v, mark, form) for v in values] for values, write in columns.values()]
    place, slip = (rng.randrange(len(kinds)), rng.randrange(rows)), rng.choice(SLIPS)
    cells[place[0]][place[1]] = slip
    table = [["A field survey"], []] * rng.randrange(2) + [list(columns), *map(list, zip(*cells, strict=True))]
    truth = {name: values for name, (values, _) in columns.items()}
    if is_book:
        return (workbook if style == "xlsx" else spreadsheet)(data=table), options, truth, place
    # A slip made in a text editor gets no quotes around it.
    is_raw = rng.random() < 0.5 and "\n" not in slip and (len(kinds) > 1 or style not in slip)
    table[place[1] - rows][place[0]] = "SLIP" if is_raw else slip
    csv.writer(text := io.StringIO(), delimiter=style, lineterminator=rng.choice(["\n", "\r\n"])).writerows(table)
    return (
        text.getvalue().replace("SLIP", slip).encode(rng.choice(["utf-8", "utf-16", "cp1252"])),
        options,
        truth,
        place,
    )


def check(content, options, truth, place):
    """Returns how many columns were read."""
    try:
        table = read_table(content, **options)
    except DataError as error:
        assert re.search(r"[Ll]ine \d", str(error))
        return 0
    assert list(table) == list(truth)
    read = 0
    for at, (name, values) in enumerate(truth.items()):
        try:
            got = usable(column_of(table, name)).tolist()
        except DataError as error:
            assert re.search(rf"(?s){name}.* row \d", str(error))
            continue
        want = [(v - EPOCH).days if isinstance(v, datetime.date) else v for v in values]
        if at == place[0]:
            del want[place[1]]
            # An emptied cell may have been all of its line.
            if len(got) > len(want) or len(truth) > 1:
                del got[place[1]]
        assert got == want
        read += 1
    return read


@pytest.mark.parametrize("seed", range(8))
def test_one_damaged_cell_changes_no_other(seed):
    rng = random.Random(seed)
    tables = [damaged_table(rng) for _ in range(50)]
    read = sum(check(*table) for table in tables)
    assert read > 0.5 * sum(len(truth) for _, _, truth, _ in tables), "refusing everything would pass too"
