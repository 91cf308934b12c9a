"""One browser's recent projects, kept in the user's own folder, so that they outlast the server."""

import datetime
import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from claimdash.errors import ClaimdashError
from claimdash.project.outline import Outline, as_data
from claimdash.project.project import Project
from claimdash.project.writing import home, private_folder, write_whole

MOST_RECENT = 20
KEEPS_CLAIMS = "keeps-claims"


@dataclass(frozen=True)
class Entry:
    outline: Outline
    changed: datetime.datetime
    has_claims: bool


class Journal:
    """Its folder is named by a hash of the browser's cookie, so the name does not give the cookie away."""

    def __init__(self, cookie: str) -> None:
        self.folder = home() / hashlib.sha256(cookie.encode()).hexdigest()[:32]
        self._written: object = None

    @property
    def keeps_claims(self) -> bool:
        return (self.folder / KEEPS_CLAIMS).exists()

    def keep_claims(self, wanted: bool) -> None:
        """Turning it off deletes the claims that were kept."""
        self._written = None
        if wanted:
            self._write(KEEPS_CLAIMS, b"")
        for path in () if wanted else (*self.folder.glob("*.claimdash*"), self.folder / KEEPS_CLAIMS):
            path.unlink(missing_ok=True)

    def write(self, project: Project) -> None:
        """The claims and results are written only when they have changed. The choices come last."""
        charts = [each.identity for each in project.report.added if hasattr(each, "identity")]
        heavy = (
            project.id,
            project.table.digest,
            [(each.number, id(each.run)) for each in project.set_ups],
            charts,
        )
        if self.keeps_claims and heavy != self._written:
            from claimdash.project import file

            self._write(f"{project.id}.claimdash", file.to_bytes(project))
            self._written = heavy
        self._write(f"{project.id}.json", json.dumps(as_data(Outline.of(project).without_cells())).encode())
        for path in self._paths()[MOST_RECENT:]:
            self.delete(path.stem)

    def recent(self) -> list[Entry]:
        """The latest first."""
        found = []
        for path in self._paths():
            with suppress(OSError, ValueError, msgspec.MsgspecError, ClaimdashError):
                changed = datetime.datetime.fromtimestamp(path.stat().st_mtime)
                outline = msgspec.json.decode(path.read_bytes(), type=Outline)
                found.append(Entry(outline, changed, path.with_suffix(".claimdash").exists()))
        return found

    def open(self, entry: Entry) -> Project:
        from claimdash.project import file

        return file.load(self.folder / f"{entry.outline.id}.claimdash", entry.outline)

    def delete(self, id: str) -> None:
        self._written = None
        for path in list(self.folder.glob("*")):
            if path.name.startswith(f"{id}."):
                path.unlink(missing_ok=True)

    def _paths(self) -> list[Path]:
        return sorted(self.folder.glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)

    def _write(self, name: str, data: bytes) -> None:
        private_folder(self.folder.parent)
        private_folder(self.folder)
        write_whole(self.folder / name, data)
