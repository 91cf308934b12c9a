"""The project file: a zip of the user's files, choices, tables and held-out predictions."""

import io
import json
import shutil
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from claimdash.book.opening import narrowed
from claimdash.errors import ClaimdashError
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import Style, escape
from claimdash.project import members
from claimdash.project.choices import Choices, Title
from claimdash.project.outline import Outline, Report, as_data
from claimdash.project.project import Project
from claimdash.project.sources import Sources
from claimdash.project.versions import versions
from claimdash.project.writing import write_whole
from claimdash.reading.formats import files
from claimdash.reading.formats.files import File, Upload
from claimdash.reading.formats.limits import check_unpacked

FORMAT = 2
MANIFEST = "project.json"
# Beyond this, only the table is saved, and stands in for the files when it is corrected.
MOST_FILE_BYTES = 500e6
DAMAGE = (zipfile.BadZipFile, zlib.error, pa.ArrowException, EOFError, OSError, RuntimeError)
WRONG_CONTENT = (AttributeError, LookupError, TypeError, ValueError, msgspec.ValidationError)


def to_bytes(project: Project) -> bytes:
    output, sources = io.BytesIO(), project.sources
    with_files = sum(map(files.size_of, sources.all_files)) <= MOST_FILE_BYTES
    stand_in = project.table if with_files else narrowed(sources.prepared, (), False, True)
    tables = list(dict.fromkeys([project.table, stand_in, *(run.table for run in project.runs)]))
    with zipfile.ZipFile(output, "w") as archive:
        for number, file in enumerate(sources.all_files if with_files else (), 1):
            member = zipfile.ZipInfo(f"files/{number}")
            member.compress_type = zipfile.ZIP_DEFLATED
            with files.open_bytes(file) as stream, archive.open(member, "w") as copy:
                shutil.copyfileobj(stream, copy)
        manifest = {
            "format": FORMAT,
            "libraries": versions(),
            "choices": as_data(Outline.of(project)),
            "tables": [members.put_table(archive, f"tables/{n}", each) for n, each in enumerate(tables, 1)],
            "stand_in": 1 + tables.index(stand_in),
            "runs": [
                members.put_run(archive, f"runs/{each.number}", each.run)
                | {"set_up": each.number, "table": 1 + tables.index(each.run.table)}
                for each in project.set_ups
                if each.run
            ],
            "charts": [
                members.chart_to_json(each) for each in project.report.added if isinstance(each, Chart)
            ],
        }
        text = json.dumps(manifest, indent=1, default=lambda number: number.item())
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def save(path: str | Path, project: Project) -> None:
    write_whole(path, to_bytes(project))


def load(file: File, later: Outline | None = None) -> Project:
    """With `later` choices in place of its own, if they were made on the same claims."""
    name = files.name_of(file)
    with files.open_bytes(file) as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                check_unpacked(name, sum(member.file_size for member in archive.infolist()))
                manifest = json.loads(archive.read(MANIFEST))
                if manifest["format"] > FORMAT:
                    raise ClaimdashError(
                        f"{name} was saved by a newer claimdash. Update claimdash to open it."
                    )
                return (
                    _from_format_1(archive, manifest)
                    if manifest["format"] == 1
                    else _load(archive, manifest, later)
                )
        except DAMAGE + WRONG_CONTENT as error:
            raise ClaimdashError(
                f"{name} is damaged, or is not a claimdash project. Open another copy."
            ) from error


def _load(archive: zipfile.ZipFile, manifest: dict[str, Any], later: Outline | None) -> Project:
    try:
        outline = msgspec.convert(manifest["choices"], Outline)
    except ClaimdashError as error:
        raise ValueError(error) from error
    if not (outline.id.isascii() and outline.id.isalnum()):  # It names a file in the user's folder.
        raise ValueError(outline.id)
    if later and (later.pattern, later.filters) == (outline.without_cells().pattern, outline.filters):
        own = {name: getattr(outline, name) for name in ("options", "like", "pattern")}
        outline = replace(later, **own, corrections_left_out=0)
    tables = [members.get_table(archive, f"tables/{n}", each) for n, each in enumerate(manifest["tables"], 1)]
    runs = {
        each["set_up"]: members.get_run(archive, f"runs/{each['set_up']}", tables[each["table"] - 1], each)
        for each in manifest["runs"]
    }
    if "files/1" in archive.namelist():
        named = enumerate((*outline.files, *filter(None, [outline.joined])), 1)
        given = tuple(Upload(each.name, archive.read(f"files/{number}")) for number, each in named)
        sources = Sources(
            given[: len(outline.files)], given[-1] if outline.joined else None, outline.options, outline.like
        )
    else:
        sources = Sources.rebuilt(tables[manifest.get("stand_in", 1) - 1])
    charts = {chart.identity: chart for chart in map(members.chart_from_json, manifest["charts"])}
    return outline.project(sources, tables[0], runs, charts)


def _from_format_1(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Project:
    """It has one table and no files, and its added charts have no recipes."""
    table, saved = members.get_table(archive, "table", manifest["table"]), manifest["report"]
    quoting = [
        replace(each, discreet=f"The check on {each.column or 'the file'} raised a point.")
        if '"' in each.message
        else each
        for each in table.findings
    ]
    table = replace(table, findings=tuple(quoting))
    runs = [members.get_run(archive, f"runs/{n}", table, each) for n, each in enumerate(manifest["runs"], 1)]
    report = vars(msgspec.convert(saved | {"titles": {}, "added": ()}, Report))
    parts = (
        report["notes"].get(key) for key in ("method", "left-out", "limits")
    )  # They are one section now.
    if joined := "\n".join(filter(None, parts)):
        report["notes"] = {**report["notes"], "method": joined}
    report["titles"] = {identity: Title(str(text)) for identity, text in saved.get("titles", {}).items()}
    report["added"] = tuple(
        members.chart_from_json(_priced(each, report["style"])) for each in saved.get("added", ())
    )
    # It knows a title only by the words that its chart then had.
    loose = [
        each.text
        for key, each in report["titles"].items()
        if key not in {own.identity for own in report["added"]}
    ]
    skipped = tuple(f'You had titled a chart "{text}". Reword the chart to use that again.' for text in loose)
    project = Project.of(table, runs)
    study = project.set_ups[-1].study if runs else project.study
    return replace(project, report=Choices(**report), study=study, skipped=skipped)


def _priced(chart: dict[str, Any], style: Style) -> dict[str, Any]:
    """Its figures have the sign ¤ where the currency goes."""
    sign = json.dumps(escape(style.money_prefix))[1:-1]
    return chart | {"figure": json.loads(json.dumps(chart["figure"]).replace("\\u00a4", sign))}
