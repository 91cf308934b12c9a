"""The files that the user gave, with the corrections to their reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from claimdash.book import editing, opening
from claimdash.book.understanding import book_of
from claimdash.decisions import Kind, Options, Reading
from claimdash.edits import Filter
from claimdash.overview.doubts import vetted
from claimdash.reading.append import SOURCE_COLUMN
from claimdash.reading.formats.files import File, Upload, digest_of, name_of
from claimdash.table import Finding, Table, find_name

Filters = tuple[Filter, ...]
KEPT_TABLES = 6
# These need no second look at the files.
MEANINGS = ("means", "combines", "open_statuses", "row_is", "one_row", "per", "edits")


@dataclass(frozen=True)
class Pattern:
    """How last time's files were read. It holds no claim."""

    kinds: Mapping[str, Kind]
    reading: Reading
    adds_up_the_join: bool = False

    @classmethod
    def of(cls, table: Table) -> "Pattern":
        reading = table.reading
        layouts = {
            name: tuple(replace(each, totals={}) for each in getattr(reading, name))
            for name in ("layouts", "joined_layouts")
        }
        added = any(each.code == "join_added_up" for each in table.findings)
        return cls(dict(table.kinds), replace(reading, **layouts), added)  # type: ignore[arg-type]

    def table(self) -> Table:
        frame = pd.DataFrame({name: pd.Categorical(pd.Index([], dtype="str")) for name in self.kinds})
        findings = (Finding("join_added_up", "note", ""),) if self.adds_up_the_join else ()
        return Table("", frame, self.kinds, pd.DataFrame(), "", findings, self.reading)

    def sorted_files(self, files: Sequence[File]) -> tuple[list[File], File | None]:
        """Files given together, into those to append and the one to join, which has the last column."""
        if not self.reading.joined or len(files) < 2:
            return list(files), None
        last = editing.as_read(self.table()).columns()[-1].removesuffix(f" ({self.reading.joined})")
        joined = next((each for each in files[::-1] if find_name(opening.read(each).kinds, last)), files[-1])
        return [each for each in files if each is not joined], joined


@dataclass(frozen=True, eq=False)
class Sources:
    """`options` has no filters: each table, run and chart has its own."""

    files: tuple[File, ...]
    joined: File | None = None
    options: Options = Options()
    like: Pattern | None = None
    _tables: dict[tuple[Filters, bool], Table] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def rebuilt(cls, table: Table) -> "Sources":
        """For a table whose files are not at hand: its rows as text, each at its own row number."""
        files = []
        frame = table.frame.drop(columns=SOURCE_COLUMN, errors="ignore").set_axis(table.origin["row"])
        for source, rows in frame.groupby(table.origin["source"].to_numpy(), sort=False):
            padded = rows.reindex(range(min(2, rows.index.min()), rows.index.max() + 1))
            text = padded.to_csv(index=False, float_format="%.15g")
            files.append(Upload(str(source), text.encode("utf-8-sig")))
        asked = table.reading.options
        renamed = {written: shown for shown, written in asked.renames.items()}
        options = Options(
            header_row=1,
            separator=",",
            decimal=".",
            kinds={name: table.kinds[name] for name in frame},
            **{name: getattr(asked, name) for name in ("real_values", "open_statuses")},
            means={renamed.get(name, name): meaning for name, meaning in asked.means.items()},
            combines={renamed.get(name, name): how for name, how in asked.combines.items()},
            one_row=asked.one_row if book_of(table).repeats_claims else "all",
        )
        return cls(tuple(files), None, options)

    @property
    def all_files(self) -> tuple[File, ...]:
        return (*self.files, *filter(None, [self.joined]))

    @cached_property
    def digests(self) -> list[str]:
        return [digest_of(each) for each in self.all_files]

    @cached_property
    def whole(self) -> Table:
        """Every row, before any is made one with another or filtered."""
        like = self.like.table() if self.like else None
        return opening.whole_table(self.files, self.joined, self.options, like)

    @cached_property
    def prepared(self) -> Table:
        """The same, with the user's steps replayed."""
        return opening.prepared(_asking(self.whole, self.options), strict=self.like is None)

    def table(self, filters: Filters = ()) -> Table:
        return self._narrowed(self.prepared, filters, False)

    def rows(self, filters: Filters = ()) -> Table:
        """For totals: with all of the history, and without what is in doubt."""
        sure = vetted(self.prepared)
        return self._narrowed(sure, filters, sure is not self.prepared or self.options.one_row != "all")

    def _narrowed(self, table: Table, filters: Filters, all_rows: bool) -> Table:
        wanted = (filters, all_rows)
        if wanted not in self._tables:
            self._tables[wanted] = opening.narrowed(table, filters, self.like is None, all_rows)
            for old in list(self._tables)[:-KEPT_TABLES]:
                self._tables.pop(old, None)
        return self._tables[wanted]

    def asking(self, options: Options) -> "Sources":
        changed = replace(self, options=replace(options, filters=()))
        vars(changed)["digests"] = self.digests
        same_cells = replace(options, filters=(), **{name: getattr(self.options, name) for name in MEANINGS})
        if same_cells == self.options and not self.joined and len(self.whole.reading.layouts[0].sheets) < 2:
            vars(changed)["whole"] = _asking(self.whole, changed.options)
        return changed

    def with_files(self, files: Sequence[File], joined: File | None, **changes: Any) -> "Sources":
        """Choices about a file or a column that is no longer there are dropped."""
        names = {name_of(each) for each in (*files, *filter(None, [joined]))}
        own = {name: each for name, each in self.options.files.items() if name in names}
        changes = {"premiums": self.options.premiums if self.options.premiums in names else None} | changes
        read = Sources(tuple(files), joined, replace(self.options, files=own, **changes), self.like)
        whole = opening.without_stale_choices(read.whole)
        changed = replace(read, options=replace(whole.reading.options, premiums=read.options.premiums))
        vars(changed)["whole"] = whole
        return changed if book_of(self.whole).repeats_claims else changed.with_each_claim_once()

    def with_each_claim_once(self) -> "Sources":
        """With other extracts behind the latest, models still learn from the claims as they stand."""
        stacked = book_of(self.whole).history.whole and self.options.one_row == "all"
        return self.asking(replace(self.options, one_row="sum")) if stacked else self


def _asking(table: Table, options: Options) -> Table:
    if options == table.reading.options:
        return table
    return replace(table, reading=replace(table.reading, options=options))
