"""The options that name claim files and say how to read them, shared by the subcommands."""

import argparse
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from claimdash.decisions import DATE_ORDERS, DECIMALS, SEPARATORS, Filter
from claimdash.errors import ClaimdashError

if TYPE_CHECKING:
    from claimdash.table import Table

GUESSES = ("date_order_guessed", "decimal_guessed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="CSV, Excel, ods or Parquet; several are appended"
    )
    group = add_layout_arguments(parser)
    group.add_argument(
        "--kind", action="append", metavar="COL=KIND", help="number, date, category, identifier or text"
    )
    group.add_argument(
        "--real-value", action="append", metavar="MARK", help="a mark such as ? that is not a blank"
    )
    group.add_argument(
        "--one-row",
        choices=["all", "sum", "latest"],
        help="where claim numbers repeat: keep all rows, add up the payments, or keep the latest",
    )
    group.add_argument("--per", metavar="COL", help="the claim number that --one-row goes by")
    group.add_argument(
        "--where",
        action="append",
        metavar="COL=VALUE",
        help="keep rows with this value, or in a range: COL=LOW..HIGH",
    )


def add_layout_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading (all worked out from the file unless given)")
    group.add_argument("--sheet", action="append", metavar="NAME", help="repeat it to append sheets")
    group.add_argument("--header-row", type=int, metavar="N", help="0 if there is no header")
    group.add_argument("--separator", metavar="MARK", help="comma, semicolon, tab, bar or one character")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or windows-1252")
    group.add_argument("--decimal", metavar="MARK", help="point or comma")
    group.add_argument("--date-order", choices=list(DATE_ORDERS))
    group.add_argument("--join", metavar="FILE", help="add this file's columns")
    group.add_argument("--on", metavar="COL", help="the key of the join; MAIN=OTHER if its names differ")
    return group


def choices(options: argparse.Namespace) -> dict[str, Any]:
    """The fields of `Options` that were given."""
    given = vars(options)
    if options.on and not options.join:
        raise ClaimdashError("--on names the key of a join. Add --join FILE.")
    if given.get("per") and not given.get("one_row"):
        raise ClaimdashError("--per needs --one-row sum or --one-row latest.")
    found = {
        "sheets": tuple(options.sheet or ()),
        "header_row": options.header_row,
        "separator": _mark(options.separator, SEPARATORS),
        "encoding": options.encoding,
        "decimal": _mark(options.decimal, DECIMALS),
        "date_order": options.date_order,
        "kinds": dict(_pair(text, "--kind COL=KIND", last=True) for text in given.get("kind") or ()),
        "real_values": tuple(given.get("real_value") or ()),
        "on": options.on,
        "one_row": given.get("one_row"),
        "per": given.get("per"),
        "filters": _filters(given.get("where") or []),
    }
    return {name: value for name, value in found.items() if value not in (None, (), {})}


def read(options: argparse.Namespace, like: "Table | None" = None) -> "Table":
    from claimdash import reading

    table = reading.read(*options.files, join=options.join, like=like, **choices(options))
    say_guesses(table)
    return table


def say_guesses(table: "Table") -> None:
    for finding in table.findings:
        if finding.code in GUESSES:
            print(f"{finding.message} {finding.remedy}", file=sys.stderr)


def _mark(word: str | None, marks: dict[str, str]) -> str | None:
    return "\t" if word == r"\t" else {name: mark for mark, name in marks.items()}.get(word or "", word)


def _pair(text: str, form: str, last: bool = False) -> tuple[str, str]:
    name, equals, value = text.rpartition("=") if last else text.partition("=")
    if not equals:
        raise ClaimdashError(f'"{text}" is not of the form {form}.')
    return name, value


def _filters(rules: list[str]) -> tuple[Filter, ...]:
    """Several values for one column are alternatives."""
    ranges, listed = [], dict[str, Filter]()
    for column, value in (_pair(rule, "--where COL=VALUE") for rule in rules):
        low, dots, high = value.partition("..")
        if dots:
            ranges.append(Filter(column, low=low or None, high=high or None))
        else:
            so_far = listed.get(column, Filter(column))
            listed[column] = replace(so_far, values=(*so_far.values, value))
    return (*listed.values(), *ranges)
