"""The options that name claim files and say how to read them, shared by the subcommands."""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from claimdash.cli.pasting import pasteable
from claimdash.cli.repeat import SIGNS, option_words
from claimdash.decisions import DECIMALS, SEPARATORS, Options, Row
from claimdash.edits import Edit, Filter
from claimdash.errors import ClaimdashError

if TYPE_CHECKING:
    from claimdash.table import Finding, Table

LISTED_ROWS = 20
FILE_FLAGS = {
    "sheet": ("NAME", "repeat it to append sheets"),
    "header_row": ("N", "0 if there is no header"),
    "separator": ("MARK", "comma, semicolon, tab, bar or one character"),
    "encoding": ("NAME", "such as utf-8 or windows-1252"),
    "decimal": ("MARK", "point or comma"),
    "date_order": ("ORDER", "dmy, mdy or ymd"),
}
# The option that a finding's remedy speaks of.
FLAG_FOR = {
    "odd_amounts": "--keep, with the target",
    "other_sheets": "--sheet",
    "several_sheets": "--sheet",
    "no_header": "--header-row",
    "blank_marks": "--real-value",
    "repeated_claim_numbers": "--row-is",
    "rows_not_claims": "--one-row",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="CSV, Excel, ods or Parquet; several are appended"
    )
    add = add_layout_arguments(parser).add_argument
    add("--kind", action="append", metavar="COL=KIND", help="number, date, category, identifier or text")
    add("--real-value", action="append", metavar="MARK", help="a mark such as ? that is not a blank")
    add(
        "--one-row",
        choices=["all", "sum", "latest"],
        help="where claim numbers repeat: keep all rows, add up the payments, or keep the latest",
    )
    add("--per", metavar="COL", help="the claim number that --one-row goes by")
    add(
        "--where",
        action="append",
        metavar="COL=VALUE",
        help="keep claims with this value; or =LOW..HIGH, != (is not), ~= (contains), !~=, > and <",
    )
    add("--as-at", metavar="DATE", help="use only what was known on this date")
    add("--premiums", metavar="FILE", help="a table of premium or exposure, by period and segment")
    add(
        "--step",
        action="append",
        metavar="JSON",
        help="one of a project's steps, as a report or a question gives it",
    )


def add_layout_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    add = parser.add_argument_group("meanings (worked out from the file unless given)").add_argument
    add("--means", action="append", metavar="COL=MEANING", help="such as claim, loss_date, paid or none")
    add(
        "--combine", action="append", metavar="COL=HOW", help="over a claim's rows: flow, balance or standing"
    )
    add("--open", action="append", metavar="STATUS", help="a status that is open; repeat it for each")
    add("--row-is", choices=get_args(Row), help="what one row is")
    add("--newest", metavar="FILE", help="the latest of several extracts")
    group = parser.add_argument_group(
        "reading (worked out from the file unless given)",
        "For one file alone, write FILE=VALUE in the first six.",
    )
    for name, (metavar, help) in FILE_FLAGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", action="append", metavar=metavar, help=help)
    group.add_argument(
        "--row-in", action="append", metavar="N", help="this row is a claim; FILE=N among several"
    )
    group.add_argument("--row-out", action="append", metavar="N", help="this row is no claim")
    group.add_argument("--join", metavar="FILE", help="add this file's columns")
    group.add_argument("--on", metavar="COL", help="the key of the join; MAIN=OTHER if its names differ")
    return group


def files(options: argparse.Namespace) -> list[str]:
    return [*options.files, *filter(None, [vars(options).get("premiums")])]


def choices(options: argparse.Namespace) -> dict[str, Any]:
    """The fields of `Options` that were given."""
    given = vars(options)
    if options.on and not options.join:
        raise ClaimdashError("--on names the key of a join. Add --join FILE.")
    if given.get("per") and not given.get("one_row"):
        raise ClaimdashError("--per needs --one-row sum or --one-row latest.")
    names = {
        written: Path(file).name
        for file in filter(None, [*files(options), options.join])
        for written in (file, Path(file).name)
    }
    own = _file_choices(given, names)

    def pairs(flag: str, form: str) -> dict[str, str]:
        return dict(_pair(text, f"--{flag} {form}") for text in given.get(flag) or ())

    def rows(flag: str) -> tuple[str, ...]:
        parts = (text.rpartition("=") for text in given[flag] or ())
        return tuple(names.get(file, file) + equals + row for file, equals, row in parts)

    found = own.pop("", {}) | {
        "files": own,
        "rows_in": rows("row_in"),
        "rows_out": rows("row_out"),
        "kinds": pairs("kind", "COL=KIND"),
        "real_values": tuple(given.get("real_value") or ()),
        "on": options.on,
        "means": pairs("means", "COL=MEANING"),
        "combines": pairs("combine", "COL=HOW"),
        "row_is": options.row_is,
        "newest": names.get(options.newest, options.newest),
        "one_row": given.get("one_row"),
        "per": given.get("per"),
        "filters": (
            *_filters(given.get("where") or []),
            *map(Filter.as_at, filter(None, [given.get("as_at")])),
        ),
        "premiums": names.get(given.get("premiums") or ""),
        "edits": tuple(map(_step, given.get("step") or ())),
    }
    found = {name: value for name, value in found.items() if value not in (None, (), {})}
    return found | ({"open_statuses": tuple(filter(None, options.open))} if options.open else {})


def _file_choices(given: dict[str, Any], names: dict[str, str]) -> dict[str, dict[str, Any]]:
    """By the file's name, and under "" for all files."""
    found: dict[str, dict[str, Any]] = {}
    for flag in FILE_FLAGS:
        for text in given[flag] or ():
            written = next((name for name in names if text.startswith(f"{name}=")), None)
            own, value = found.setdefault(names.get(written or "", ""), {}), text.removeprefix(f"{written}=")
            if flag == "sheet":
                own["sheets"] = (*own.get("sheets", ()), value)
            elif flag == "header_row":
                if not value.isdecimal():
                    raise ClaimdashError(f'--header-row needs a row number, not "{value}".')
                own[flag] = int(value)
            else:
                own[flag] = _mark(value, {"separator": SEPARATORS, "decimal": DECIMALS}.get(flag, {}))
    return found


def read(options: argparse.Namespace, like: "Table | None" = None) -> "Table":
    from claimdash.book import opening

    return opening.read(*files(options), join=options.join, like=like, **choices(options))


def remedy(finding: "Finding", table: "Table") -> str:
    """What to do, with the options that do it."""
    ways = []
    for answer in finding.answers:
        asked = Options().corrected(**answer.changes)
        if (
            len(asked.files) == 1
            and len({each.file for each in table.reading.layouts}) == 1
            and not table.reading.joined
        ):
            asked = Options(**vars(*asked.files.values()))
        more = ", and so on for the other rows" if len(option_words(asked)) > 12 else ""
        ways.append(f"{answer.label}: {pasteable(option_words(asked)[:12])}{more}.")
    flag = f"See {FLAG_FOR[finding.code]}." if finding.code in FLAG_FOR else ""
    return " ".join(filter(None, [finding.remedy, flag, *ways]))


def in_a_line(finding: "Finding", table: "Table") -> str:
    return f"{finding.severity.capitalize()}: {finding.message} {remedy(finding, table)}".strip()


def tell(table: "Table", findings: "Iterable[Finding]") -> None:
    """On standard error, all that the user must not miss."""
    for finding in (each for each in findings if each.in_view):
        print(in_a_line(finding, table), file=sys.stderr)


def as_json(table: "Table", findings: "Iterable[Finding]") -> list[dict[str, Any]]:
    return [
        {
            "code": each.code,
            "severity": each.severity,
            "column": each.column,
            "message": each.message,
            "remedy": remedy(each, table),
            "question": bool(each.answers),
            "row_count": 0 if each.rows is None else len(each.rows),
            "rows": []
            if each.rows is None
            else each.rows[["source", "row"]][:LISTED_ROWS].to_dict("records"),
        }
        for each in findings
    ]


def _mark(word: str | None, marks: dict[str, str]) -> str | None:
    return "\t" if word == r"\t" else {name: mark for mark, name in marks.items()}.get(word or "", word)


def _pair(text: str, form: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise ClaimdashError(f'"{text}" is not of the form {form}.')
    return name, value


def _step(text: str) -> Edit:
    try:
        return msgspec.json.decode(text, type=Edit)
    except msgspec.MsgspecError as error:
        raise ClaimdashError(f"--step is not understood: {error}.") from error


def _filters(rules: list[str]) -> tuple[Filter, ...]:
    from claimdash.exploring.phrases import combined

    filters: tuple[Filter, ...] = ()
    for rule in rules:
        if not (found := re.fullmatch(r"([^=]*?)(!~=|~=|!=|>=|<=|=)(.*)|(.*)([<>])(.*)", rule, re.DOTALL)):
            raise ClaimdashError(f'"{rule}" is not of the form --where COL=VALUE.')
        column, sign, value = found.groups()[:3] if found[2] else found.groups()[3:]
        low, dots, high = {">=": f"{value}..", "<=": f"..{value}"}.get(sign, value).partition("..")
        if dots and sign not in ("~=", "!~=", "!="):
            filters += (Filter(column, low=low or None, high=high or None),)
        else:
            filters = combined(filters, Filter(column, (value,), test=SIGNS[sign]))
    return filters
