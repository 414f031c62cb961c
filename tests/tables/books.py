"""Workbooks made for a test. Each keyword is a sheet's name, with its rows."""

import datetime
import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl

_OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def workbook(stray=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if stray:
            sheet[stray] = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def spreadsheet(repeats=1, **sheets):
    """An .ods file, in which each cell and each row stands `repeats` times."""

    def cell(value):
        start = f'<table:table-cell table:number-columns-repeated="{repeats}" office:value-type='
        if isinstance(value, str):
            return f'{start}"string"><text:p>{escape(value)}</text:p></table:table-cell>'
        if isinstance(value, datetime.date):
            return f'{start}"date" office:date-value="{value}"/>'
        return f'{start}"float" office:value="{value}"/>'

    def row(values):
        cells = "".join(map(cell, values)) or "<table:table-cell/>"
        return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'

    tables = "".join(
        f'<table:table table:name="{name}">{"".join(map(row, rows))}</table:table>' for name, rows in sheets.items()
    )
    spaces = " ".join(f'xmlns:{name}="{_OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as parts:
        parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        parts.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{_OPEN_DOCUMENT}:manifest:1.0"/>')
        parts.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return file.getvalue()
