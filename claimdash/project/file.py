"""The project file: a zip of JSON and Parquet with the claims, the studies and their held-out predictions."""

import io
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from claimdash.book.book import Book
from claimdash.decisions import Reading
from claimdash.errors import ClaimdashError
from claimdash.modelling.run import Run
from claimdash.project.choices import Choices
from claimdash.project.storage import run_from_data, run_to_data
from claimdash.project.versions import versions
from claimdash.reading import File
from claimdash.reading.cells import Cells
from claimdash.reading.formats import files, frames
from claimdash.reading.formats.limits import check_unpacked
from claimdash.reading.values import labels
from claimdash.table import Finding, Table

FORMAT = 2
MANIFEST = "project.json"
PRIVACY = "The project file contains the claims themselves. Keep and share it as you would the spreadsheet."
DAMAGE = (zipfile.BadZipFile, zlib.error, pa.ArrowException, EOFError, OSError, RuntimeError)
WRONG_CONTENT = (AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Project:
    table: Table
    runs: list[Run]
    report: Choices


def to_bytes(table: Table, runs: Sequence[Run], report: Choices | None = None) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        manifest = {
            "format": FORMAT,
            "libraries": versions(),
            "table": {
                "name": table.name,
                "digest": table.digest,
                "kinds": list(table.kinds.items()),
                "reading": _plain(table.reading),
                "book": _plain(table.book),
                "noun": table.noun,
                "findings": _put_findings(archive, "table", table.findings),
            },
            "runs": [_put_run(archive, f"runs/{number}", run) for number, run in enumerate(runs, 1)],
            "report": (report or Choices()).to_json(),
        }
        _put(archive, "table/claims", table.frame)
        _put(archive, "table/origin", table.origin)
        text = json.dumps(manifest, indent=1, default=lambda number: number.item())
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def save(path: str | Path, table: Table, runs: Sequence[Run], report: Choices | None = None) -> None:
    write_whole(path, to_bytes(table, runs, report))


def write_whole(path: str | Path, data: bytes) -> None:
    """The path holds the old file or the whole new one, whenever the program stops."""
    target = Path(path).resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".claimdash-") as folder:
            draft = Path(folder) / "draft"
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise ClaimdashError(f"{path} cannot be written: {error.strerror}.") from error


def load(file: File) -> Project:
    name = files.name_of(file)
    with files.open_bytes(file) as stream:
        try:
            return _load(stream, name)
        except DAMAGE + WRONG_CONTENT as error:
            raise ClaimdashError(
                f"{name} is damaged, or is not a claimdash project. Open another copy."
            ) from error


def _load(stream: IO[bytes], name: str) -> Project:
    with zipfile.ZipFile(stream) as archive:
        check_unpacked(name, sum(member.file_size for member in archive.infolist()))
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise ClaimdashError(f"{name} was saved by a newer claimdash. Update claimdash to open it.")
        saved = manifest["table"]
        claims = _get(archive, "table/claims")
        table = Table(
            saved["name"],
            claims[[column for column, _ in saved["kinds"]]],
            dict(saved["kinds"]),
            _get(archive, "table/origin")[["source", "row"]],
            saved["digest"],
            _get_findings(archive, "table", saved["findings"]),
            msgspec.convert(saved["reading"], Reading),
            msgspec.convert(saved.get("book"), Book | None),
            str(saved.get("noun", "row")),
        )
        runs = [
            _get_run(archive, f"runs/{number}", table, run) for number, run in enumerate(manifest["runs"], 1)
        ]
        return Project(table, runs, Choices.from_json(manifest["report"]))


def _plain(value: Any) -> Any:
    return msgspec.to_builtins(value, enc_hook=lambda scalar: scalar.item())


def _put(archive: zipfile.ZipFile, name: str, frame: pd.DataFrame) -> None:
    plain = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    output = io.BytesIO()
    pq.write_table(
        pa.Table.from_pandas(plain, preserve_index=False).replace_schema_metadata(),
        output,
        compression="zstd",
    )
    archive.writestr(f"{name}.parquet", output.getvalue())


def _get(archive: zipfile.ZipFile, name: str) -> pd.DataFrame:
    file = pq.ParquetFile(pa.BufferReader(archive.read(f"{name}.parquet")))
    frames.check_cells("This project", file)
    saved = file.read(use_threads=False)
    columns = {
        label: labels.categorical(Cells.of(column.combine_chunks()))
        if "string" in str(column.type)
        else column.to_numpy()
        for label, column in zip(saved.column_names, saved.columns, strict=True)
    }
    return pd.DataFrame(columns)


def _put_findings(archive: zipfile.ZipFile, folder: str, findings: Sequence[Finding]) -> list[dict[str, Any]]:
    for number, finding in enumerate(findings, 1):
        if finding.rows is not None:
            _put(archive, f"{folder}/finding-{number}", finding.rows)
    return [_plain(replace(finding, rows=None)) | {"rows": finding.rows is not None} for finding in findings]


def _get_findings(archive: zipfile.ZipFile, folder: str, saved: list[dict[str, Any]]) -> tuple[Finding, ...]:
    return tuple(
        replace(
            msgspec.convert(each | {"rows": None}, Finding),
            rows=_get(archive, f"{folder}/finding-{number}") if each["rows"] else None,
        )
        for number, each in enumerate(saved, 1)
    )


def _put_run(archive: zipfile.ZipFile, folder: str, run: Run) -> dict[str, Any]:
    described, predictions = run_to_data(run)
    _put(archive, f"{folder}/predictions", predictions)
    latest = run.latest and _put_run(archive, f"{folder}/latest", run.latest)
    return described | {"findings": _put_findings(archive, folder, run.findings), "latest": latest}


def _get_run(archive: zipfile.ZipFile, folder: str, table: Table, saved: dict[str, Any]) -> Run:
    latest = saved["latest"] and _get_run(archive, f"{folder}/latest", table, saved["latest"])
    try:
        run = run_from_data(table, saved, _get(archive, f"{folder}/predictions"), latest)
    except ClaimdashError as error:
        raise ValueError(error) from error
    return replace(run, findings=_get_findings(archive, folder, saved["findings"]))
