"""Turn the text of one or more sheets into typed columns, and report every cell that did not fit."""

import datetime as dt
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Kind
from claimdash.reading.cells import Cells, matches, texts
from claimdash.reading.layout.body import Body
from claimdash.reading.values import dates, kinds, labels, numbers
from claimdash.reading.values.conventions import Conventions
from claimdash.table import Finding, Severity
from claimdash.vocabulary import names
from claimdash.vocabulary.terms import BLANK_MARKS, BLANK_WORDS, NO_DATE, REFUSED, STAND_INS, YES
from claimdash.wording import counted, quoted


@dataclass(eq=False)
class Converter:
    bodies: list[Body]
    conventions: list[Conventions]
    origin: pd.DataFrame
    real_values: tuple[str, ...]
    spellings: Mapping[str, pd.Index]
    findings: list[Finding] = field(default_factory=list)
    blanked: dict[str, set[str]] = field(default_factory=dict)
    currencies: dict[str, np.ndarray] = field(default_factory=dict)
    last_year: int | None = None

    def convert(self, name: str, kind: Kind, settled: bool) -> tuple[Kind, np.ndarray | pd.Categorical]:
        """The column as this kind or, unless that is `settled`, as what its values turn out to be."""
        pieces = [
            body.columns.pop(name)
            if name in body.columns
            else Cells(np.zeros(len(body.rows), np.uint8), texts([""]))
            for body in self.bodies
        ]
        if kind == "date":
            # Nobody in the file was born after its last event.
            latest = (self.last_year or dt.date.today().year) if name in names.BIRTH else None
            parsed = [
                dates.parse(piece.values, found.orders.get(name, "dmy"), latest=latest)
                for piece, found in zip(pieces, self.conventions, strict=True)
            ]
            self._check_swapped(name, pieces, parsed)
            days = self._figures(name, "date", pieces, parsed)
            if latest is None and not pd.isna(last := pd.Series(days).max()):
                self.last_year = min(max(self.last_year or 0, last.year), dt.date.today().year)
            return kind, days
        if kind == "number":
            parsed = [
                numbers.parse(piece.values, found.decimals.get(name, "."), piece.stored)
                for piece, found in zip(pieces, self.conventions, strict=True)
            ]
            if not settled and not names.is_money(name) and _are_codes(pieces, parsed):
                kind = "category"
            else:
                kind = kind if settled else kinds.of_numbers(name, _spread(pieces, parsed))
                settled = True
            if kind == "number":
                self._note_currencies(name, pieces)
                values = self._figures(name, "number", pieces, parsed)
                blank = np.isnan(values)
                if _is_an_outcome(name) and set(pd.unique(values[~blank])) == {1} and blank.any():
                    self._read_blanks_as_no(name, blank)
                    return kind, np.nan_to_num(values)
                return kind, values
        if not settled:
            self._check_unread_amounts(name, pieces)
        return self._labels(name, pieces, kind if settled else None)

    def _check_unread_amounts(self, name: str, pieces: list[Cells]) -> None:
        """Named as money and full of digits, but in a form that is no number. Bands repeat; amounts don't."""
        sample = pa.concat_arrays([piece.sample for piece in pieces]) if names.is_money(name) else texts([])
        if (
            len(sample.unique()) > len(sample) / 2
            and matches(sample, r"^\D{0,6}\d[\d.,' ]*\D{0,12}$").mean() > 0.5
        ):
            message = (
                f'"{name}" seems to hold amounts, but cells such as {quoted([sample[0].as_py()])} are '
                "no numbers."
            )
            discreet = f'"{name}" seems to hold amounts, but its cells are no numbers, so it is in no total.'
            remedy = "It is in no total. Leave only the figures in its cells."
            self.findings.append(
                Finding("unread_amounts", "warning", message, remedy, name, discreet=discreet)
            )

    def _figures(self, name: str, noun: str, pieces: list[Cells], parsed: list[np.ndarray]) -> np.ndarray:
        odd, examples = [], []
        for piece, values in zip(pieces, parsed, strict=True):
            failed = pd.isna(values)
            text = piece.values.filter(failed)
            listed = ~matches(text, f"^$|{BLANK_MARKS}|{BLANK_WORDS}|{NO_DATE}") | matches(text, STAND_INS)
            failed[failed] = listed
            odd.append(failed)
            examples += text.filter(listed)[:3].to_pylist()
        if examples:
            rows = _spread(pieces, odd)
            cells = counted(rows.sum(), "cell")
            said = f'"{name}" has {cells} with no usable {noun}'
            message = f"{said}, such as {quoted(list(dict.fromkeys(examples))[:3])}."
            remedy = "They count as missing. Correct them in the file, or change the column's kind."
            self._report("odd_cells", "warning", message, remedy, name, rows, f"{said}.")
        return _spread(pieces, parsed)

    def _check_swapped(self, name: str, pieces: list[Cells], parsed: list[np.ndarray]) -> None:
        swapped = [
            dates.half_converted(piece.values, days) for piece, days in zip(pieces, parsed, strict=True)
        ]
        if any(each.any() for each in swapped):
            rows = _spread(pieces, swapped)
            message = (
                f'Excel seems to have swapped day and month in {counted(rows.sum(), "date")} of "{name}".'
            )
            remedy = "Use the claims system's own export, without opening and saving it in Excel first."
            self._report("dates_swapped", "serious", message, remedy, name, rows)

    def _note_currencies(self, name: str, pieces: list[Cells]) -> None:
        found = numbers.currencies(pa.concat_arrays([piece.values for piece in pieces]))
        if len(found) > 1:
            own = _spread(pieces, [np.array(numbers.currency_of(piece.values), object) for piece in pieces])
            self.currencies[name] = own

    def currency_column(self, taken: Collection[str]) -> pd.Categorical | None:
        """Each row's currency, where the amounts' signs differ between rows and agree within each."""
        if not self.currencies:
            return None
        signs = pd.DataFrame(self.currencies).replace("", None)
        own = signs.bfill(axis=1).iloc[:, 0]
        agreed = (signs.eq(own, axis=0) | signs.isna()).all(axis=None)
        if agreed and not any(name in names.CURRENCY for name in taken):
            return pd.Categorical(own.astype("str"))
        for name, marks in signs.items():
            found = ", ".join(sorted(marks.dropna().unique()))
            message = f'"{name}" mixes currencies ({found}), and its amounts are read as they stand.'
            remedy = "Convert them to one currency before you trust a total or a model."
            self.findings.append(Finding("mixed_currencies", "serious", message, remedy, name))
        return None

    def _labels(self, name: str, pieces: list[Cells], kind: Kind | None) -> tuple[Kind, pd.Categorical]:
        cells = Cells.stack(pieces)
        if kind is None:
            real = ~labels.blanks(cells.values, (), True) & (pc.binary_length(cells.values).to_numpy() > 0)
            distinct = len(cells.values.filter(real).unique())
            sample = pa.concat_arrays([piece.sample for piece in pieces])
            kind = kinds.of_labels(name, sample, distinct, int(real[cells.codes].sum()))
        if kind == "identifier" or matches(cells.values, f"^$|{numbers.PLAIN}").all():
            cells = Cells(cells.codes, labels.whole_numbers(cells.values))
            cells = labels.padded_alike(cells, [len(piece.codes) for piece in pieces])
        if kind == "identifier":
            rounded = matches(cells.values, r"^\d[.,]\d+E\+\d\d$")
            if rounded.any():
                example = quoted(cells.values.filter(rounded)[:1].to_pylist())
                said = f'"{name}" has numbers that a spreadsheet has rounded'
                message = f"{said}, such as {example}."
                remedy = "Their last digits are lost. Export the file again without saving it in Excel."
                self._report(
                    "rounded_identifiers", "warning", message, remedy, name, rounded[cells.codes], f"{said}."
                )
        blank = labels.blanks(cells.values, self.real_values, kind == "identifier")
        if kind == "category" and blank.any():
            self.blanked[name] = set(cells.values.filter(blank).to_pylist())
        if kind != "identifier":
            before = Cells(cells.codes, pc.if_else(blank, texts([""])[0], cells.values))
            cells, merges = labels.merge_spellings(before, list(self.spellings.get(name, ())))
            if merges and kind == "category":
                shown = ", ".join(f'"{old}" as "{new}"' for old, new in list(merges.items())[:3])
                said = f'"{name}" spells some values in more than one way.'
                message = f"{said} Read {shown}"
                message += f" and {len(merges) - 3:,} more." if len(merges) > 3 else "."
                rows = pc.not_equal(before.values, cells.values).to_numpy(zero_copy_only=False)[cells.codes]
                self._report(
                    "merged_spellings",
                    "note",
                    message,
                    "Nothing to do, unless they differ in meaning.",
                    name,
                    rows,
                    said,
                )
        found = labels.categorical(cells, blank)
        says_yes = _is_an_outcome(name) and 0 < len(found.categories) <= len(YES)
        if says_yes and all(each.casefold() in YES for each in found.categories) and found.isna().any():
            self._read_blanks_as_no(name, found.isna())
            yes = str(found.value_counts().idxmax())
            answers = texts([yes, "N" if yes in ("Y", "y") else "No"])
            return kind, labels.categorical(Cells(found.isna().astype(np.uint8), answers))
        return kind, found

    def _read_blanks_as_no(self, name: str, blank: np.ndarray) -> None:
        message = f'"{name}" only ever says yes, so its {counted(blank.sum(), "blank")} are read as no.'
        remedy = "Where a claim is still open, the answer counts as undecided."
        self._report("blank_is_no", "note", message, remedy, name, blank, message)

    def _report(
        self,
        code: str,
        severity: Severity,
        message: str,
        remedy: str,
        name: str,
        rows: np.ndarray,
        discreet: str = "",
    ) -> None:
        self.findings.append(
            Finding(
                code,
                severity,
                message,
                remedy,
                name,
                self.origin[rows].reset_index(drop=True),
                discreet=discreet,
            )
        )

    def all_findings(self) -> list[Finding]:
        if not self.blanked:
            return self.findings
        marks = sorted(set().union(*self.blanked.values()))
        where = quoted(self.blanked, 4)
        remedy = "If it is a real value, say so under how the file is read."
        return [
            *self.findings,
            Finding("blank_marks", "note", f"Read {quoted(marks, 4)} as missing in {where}.", remedy),
        ]


def _are_codes(pieces: list[Cells], parsed: list[np.ndarray]) -> bool:
    whole = all((np.nan_to_num(values) % 1 == 0).all() for values in parsed)
    return whole and any(matches(piece.values, kinds.DIGIT_CODE).any() for piece in pieces)


def _spread(pieces: list[Cells], per_value: list[np.ndarray]) -> np.ndarray:
    parts = [values[piece.codes] for piece, values in zip(pieces, per_value, strict=True)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _is_an_outcome(name: str) -> bool:
    return (name in names.FRAUD or name in names.DECISION or name in REFUSED) and not names.is_money(name)
