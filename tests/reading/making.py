"""Small files, made in memory."""

import datetime as dt
import io

import xlsxwriter

from claimdash.reading import Upload, read


def text(content, encoding="utf-8", **options):
    return read(Upload("claims.csv", content.encode(encoding)), **options)


def column(name, *cells, **options):
    """A table with these cells under `name`, beside a column that keeps every row filled."""
    return text(f"Branch,{name}\n" + "".join(f'North,"{cell}"\n' for cell in cells), **options)


def workbook(sheets, name="claims.xlsx", hidden=(), merges=(), **settings):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True, "strings_to_formulas": False, **settings}) as book:
        day = book.add_format({"num_format": "dd/mm/yyyy"})
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.hide() if title in hidden else sheet.activate()
            for cells in merges:
                sheet.merge_range(cells, "", day)
            for row, cells in enumerate(rows):
                for at, cell in enumerate(cells):
                    if cell in ("#N/A", "#DIV/0!"):
                        sheet.write_formula(row, at, "=NA()", None, cell)
                    elif cell is not None:
                        sheet.write(row, at, cell, day if isinstance(cell, dt.date) else None)
    return Upload(name, output.getvalue())


def values(table, name):
    cells = table.frame[name]
    cells = cells.dt.strftime("%Y-%m-%d") if table.kinds[name] == "date" else cells
    return cells.astype(object).where(cells.notna(), None).tolist()


def codes(table):
    return {finding.code for finding in table.findings}


def finding(table, code):
    (found,) = [each for each in table.findings if each.code == code]
    return found


def listed(table, code):
    return finding(table, code).rows["row"].tolist()
