"""What an xlsx file's XML says beyond its values, and repairs for what the parser can't take."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

CELL = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>'
FORMULA = re.compile(CELL + rb"<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)(?:<(?:\w+:)?v>([^<]*))?")
MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
HIDDEN = re.compile(rb'row r="(\d+)"[^>]*hidden="(?:1|true)"')
NEW_ERROR = re.compile(rb"v>#(?!N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)[A-Z_]+[!?]?<")
LITERAL = re.compile(rb"&quot;.*?&quot;|\[[^\]]*\]|[\\_*].")


def extras(data: bytes) -> dict[str, dict[str, Any]]:
    """For each sheet: cells merged downwards, hidden rows, and formulas with no result, counted from 0."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        book = next((name for name in archive.namelist() if name.endswith("workbook.xml")), None)
        if book is None:
            return {}
        folder, file = posixpath.split(book)
        links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{file}.rels")))
        parts = {link.get("Id"): posixpath.join("/", folder, link.get("Target", "")) for link in links}
        contents = archive.read(book)
        found = {}
        for sheet in ElementTree.fromstring(contents).iterfind(".//{*}sheet"):
            link = next((value for name, value in sheet.items() if name.endswith("}id")), None)
            if (part := posixpath.normpath(parts.get(link, "/"))[1:]) in archive.NameToInfo:
                found[sheet.get("name", "")] = _extras(archive.read(part), b"fullCalcOnLoad" in contents)
        return found


def _extras(xml: bytes, to_calculate: bool) -> dict[str, Any]:
    merged = MERGED.findall(xml, max(xml.rfind(b"sheetData>"), 0))
    return {
        "merged": [
            (int(top) - 1, int(end) - 1, _column(letters)) for letters, top, end in merged if top != end
        ],
        "hidden": [int(row) - 1 for row in HIDDEN.findall(xml)] if b' hidden="' in xml else [],
        "uncalculated": _uncalculated(xml, to_calculate) if b"f>" in xml else [],
    }


def _uncalculated(xml: bytes, to_calculate: bool) -> list[tuple[int, int]]:
    """A program that writes formulas leaves every result empty or 0, for Excel to work out on opening."""
    cells = []
    for formula in FORMULA.finditer(xml):
        if formula[3] and not (to_calculate and formula[3] == b"0"):
            return []
        if b't="str"' not in formula[0] or to_calculate:
            cells.append((int(formula[2]) - 1, _column(formula[1])))
    return cells


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def farthest_cell(data: bytes) -> str | None:
    """The filled cell that makes a sheet's rectangle largest."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        cells = (cell.groups() for xml in sheets for cell in re.finditer(CELL, xml))
        far = max(cells, key=lambda cell: (_column(cell[0]) + 1) * int(cell[1]), default=None)
    return b"".join(far).decode() if far else None


def with_plain_numbers(data: bytes) -> bytes:
    """The parser takes the D of a format such as `#,##0.00 USD` for a day, and the amounts for dates."""

    def plain(found: re.Match[bytes]) -> bytes:
        bare = LITERAL.sub(b"", found[1])
        is_number = re.search(rb"[#0]", re.sub(rb"(?i)s\.0+", b"", bare.split(b";")[0]))
        return b'formatCode="0.00"' if is_number and re.search(rb"(?i)[dmhys]", bare) else found[0]

    return _rewritten(data, "styles.xml", lambda xml: re.sub(rb'formatCode="([^"]*)"', plain, xml))


def with_known_errors(data: bytes) -> bytes:
    """The parser refuses a whole sheet for one of Excel's newer errors, such as #SPILL!."""
    return _rewritten(data, "worksheets/", lambda xml: NEW_ERROR.sub(b"v>#VALUE!<", xml))


def _rewritten(data: bytes, part: str, change: Callable[[bytes], bytes]) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        old = {name: archive.read(name) for name in archive.namelist() if part in name}
        new = {name: change(xml) for name, xml in old.items()}
        if new == old:
            return data
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(name, new[name] if name in new else archive.read(name))
    return output.getvalue()
