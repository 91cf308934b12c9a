"""What to do with a file that is dropped on a project: bring it up to date, or add to what it has."""

from collections.abc import Sequence
from typing import Literal

from claimdash.book import premiums
from claimdash.book.understanding import book_of
from claimdash.errors import ClaimdashError
from claimdash.project.gathering import continues, same_claims
from claimdash.project.project import Project
from claimdash.project.repeat import repeated
from claimdash.project.sources import Pattern, Sources
from claimdash.reading.formats.files import File, digest_of, name_of
from claimdash.table import Table, find_name

Use = Literal["update", "add", "premiums"]


def use_of(old: Table, new: Table) -> Use | None:
    """A later extract updates the project. An earlier one, or the next month's payments, adds to it."""
    before, now = book_of(old), book_of(new)
    if premiums.are_totals(new) and before.row != "policy":
        return "premiums"
    if sum(bool(find_name(new.kinds, name)) for name in old.kinds) < 0.7 * len(old.kinds):
        return None
    if continues(old, new):
        return "add"
    if not (same_claims(old, new) if before.claim and now.claim else before.as_at and now.as_at):
        return None
    return "add" if before.as_at and now.as_at and now.as_at < before.as_at else "update"


def taking(project: Project, files: Sequence[File], use: Use | None = None) -> Project | None:
    """None if the files have nothing to do with it."""
    own = project.sources
    if not (files := [each for each in files if digest_of(each) not in own.digests]):
        return project
    if use is None:
        new = Sources(tuple(files)).whole
        # Asked for outright, a file of single policies will do for premiums too.
        priced = book_of(new).row == "policy" and book_of(new).having("premium", "exposure")
        use = use_of(own.whole, new) or ("premiums" if priced and len(files) == 1 else None)
    if use == "update":
        new_files, joined = Pattern.of(project.table).sorted_files(files)
        return repeated(project, new_files, joined or own.joined)
    if use == "premiums":
        if len(files) > 1:
            raise ClaimdashError("A project takes one table of premiums. Put these into one sheet.")
        layout = own.whole.reading.premiums
        old, joined = layout and layout.file, own.joined
        kept = [each for each in own.files if name_of(each) != old]
        joined = None if joined and name_of(joined) == old else joined
        return project.with_files([*kept, files[0]], joined, premiums=name_of(files[0]))
    return project.with_files([*own.files, *files], own.joined) if use else None
