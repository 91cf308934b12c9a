"""The command line that repeats a reading and a study."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from claimdash.cli import study_options
from claimdash.decisions import DECIMALS, SEPARATORS, FileOptions, Options, Reading
from claimdash.edits import Test
from claimdash.modelling.study import Study
from claimdash.overview.pack import Pack

if TYPE_CHECKING:
    from claimdash.modelling.plan import Plan


SIGNS: dict[str, Test] = {
    "=": "is",
    "!=": "is not",
    "~=": "contains",
    "!~=": "does not contain",
    ">": "over",
    "<": "under",
}


def command(reading: Reading, plan: "Plan | None", pack: Pack | None = None) -> list[str]:
    files = dict.fromkeys(layout.file for layout in reading.layouts)
    read = [*files, *(["--join", reading.joined] if reading.joined else []), *option_words(reading.options)]
    read += ["--premiums", reading.premiums.file] if reading.premiums else []
    if plan is None and pack:
        flags = {"--since": pack.since, "--by": pack.by, "--large": pack.large}
        return [
            "claimdash",
            "overview",
            *read,
            *(f"{flag}={value}" for flag, value in flags.items() if value is not None),
        ]
    if plan is None:
        return ["claimdash", "profile", *read]
    if plan.study.is_forecast and replace(plan.study, estimate=None) == Study(question=plan.study.question):
        return ["claimdash", "forecast", *read]
    return ["claimdash", "compare", *read, *study_options.words(plan.pinned())]


def option_words(options: Options) -> list[str]:
    """The command-line words that make these choices."""
    flags = _file_flags(options)
    flags += [
        (flag, f"{name}={value}") for name, own in options.files.items() for flag, value in _file_flags(own)
    ]
    flags += [
        *(("--row-in", row) for row in options.rows_in),
        *(("--row-out", row) for row in options.rows_out),
        *(("--kind", f"{name}={kind}") for name, kind in options.kinds.items()),
        *(("--real-value", value) for value in options.real_values),
        ("--on", options.on),
        *(("--means", f"{name}={meaning}") for name, meaning in options.means.items()),
        *(("--combine", f"{name}={how}") for name, how in options.combines.items()),
        *(
            ("--open", status)
            for status in ([""] if options.open_statuses == () else options.open_statuses or ())
        ),
        ("--row-is", options.row_is),
        ("--newest", options.newest),
        ("--one-row", None if options.one_row == "all" else options.one_row),
        ("--per", options.per),
    ]
    flags += [("--step", msgspec.json.encode(step).decode()) for step in options.edits]
    signs = {test: sign for sign, test in SIGNS.items()} | {"after": ">", "before": "<"}
    for rule in options.filters:
        values = rule.values or [f"{rule.low or ''}..{rule.high or ''}"]
        flags += [
            ("--where", f"{rule.column}{signs[rule.test]}{each}") if rule.column else ("--as-at", each)
            for each in values
        ]
    return [
        word
        for flag, value in flags
        if value is not None
        for word in ([f"{flag}={value}"] if str(value)[:1] in ("", "-") else [flag, str(value)])
    ]


def _file_flags(own: FileOptions) -> list[tuple[str, Any]]:
    flags = [
        *(("--sheet", sheet) for sheet in own.sheets),
        ("--header-row", own.header_row),
        ("--separator", SEPARATORS.get(own.separator or "", own.separator)),
        ("--encoding", own.encoding),
        ("--decimal", DECIMALS.get(own.decimal or "")),
        ("--date-order", own.date_order),
    ]
    return [(flag, value) for flag, value in flags if value is not None]
