"""Tables, runs and charts as members of a project's archive, each with what describes it in the manifest."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from plotly.io.json import to_json_plotly

from claimdash.book.book import Book
from claimdash.decisions import Reading
from claimdash.errors import ClaimdashError
from claimdash.modelling.run import Run
from claimdash.plotting import draw_parts
from claimdash.plotting.chart import Chart
from claimdash.project.outline import as_data
from claimdash.project.storage import run_from_data, run_to_data
from claimdash.reading.cells import Cells
from claimdash.reading.formats import frames
from claimdash.reading.values import labels
from claimdash.table import Finding, Table


def put_table(archive: zipfile.ZipFile, folder: str, table: Table) -> dict[str, Any]:
    _put(archive, f"{folder}/claims", table.frame)
    _put(archive, f"{folder}/origin", table.origin)
    return {
        "name": table.name,
        "digest": table.digest,
        "kinds": list(table.kinds.items()),
        "reading": as_data(table.reading),
        "book": as_data(table.book),
        "noun": table.noun,
        "question": table.question,
        "findings": _put_findings(archive, folder, table.findings),
        "premiums": None
        if table.premiums is None
        else put_table(archive, f"{folder}/premiums", table.premiums),
    }


def get_table(archive: zipfile.ZipFile, folder: str, saved: dict[str, Any]) -> Table:
    return Table(
        saved["name"],
        _get(archive, f"{folder}/claims")[[column for column, _ in saved["kinds"]]],
        dict(saved["kinds"]),
        _get(archive, f"{folder}/origin")[["source", "row"]],
        saved["digest"],
        _get_findings(archive, folder, saved["findings"]),
        msgspec.convert(saved["reading"], Reading),
        msgspec.convert(saved.get("book"), Book | None),
        str(saved.get("noun", "row")),
        get_table(archive, f"{folder}/premiums", saved["premiums"]) if saved.get("premiums") else None,
        str(saved.get("question", "")),
    )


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
    return [as_data(replace(finding, rows=None)) | {"rows": finding.rows is not None} for finding in findings]


def _get_findings(archive: zipfile.ZipFile, folder: str, saved: list[dict[str, Any]]) -> tuple[Finding, ...]:
    return tuple(
        replace(
            msgspec.convert(each | {"rows": None}, Finding),
            rows=_get(archive, f"{folder}/finding-{number}") if each["rows"] else None,
        )
        for number, each in enumerate(saved, 1)
    )


def put_run(archive: zipfile.ZipFile, folder: str, run: Run) -> dict[str, Any]:
    described, predictions = run_to_data(run)
    _put(archive, f"{folder}/predictions", predictions)
    latest = run.latest and put_run(archive, f"{folder}/latest", run.latest)
    return described | {"findings": _put_findings(archive, folder, run.findings), "latest": latest}


def get_run(archive: zipfile.ZipFile, folder: str, table: Table, saved: dict[str, Any]) -> Run:
    latest = saved["latest"] and get_run(archive, f"{folder}/latest", table, saved["latest"])
    try:
        run = run_from_data(table, saved, _get(archive, f"{folder}/predictions"), latest)
    except ClaimdashError as error:
        raise ValueError(error) from error
    return replace(run, findings=_get_findings(archive, folder, saved["findings"]))


def chart_to_json(chart: Chart) -> dict[str, Any]:
    cells = chart.numbers.astype(object).where(chart.numbers.notna(), None)
    saved = {
        "key": chart.key,
        "title": chart.title,
        "caption": chart.caption,
        "numbers": {"columns": list(cells.columns), "data": cells.to_numpy().tolist()},
        "dates": list(chart.numbers.select_dtypes("datetime").columns),
        "figure": None if chart.figure is None else chart.figure.to_dict(),
        "formats": dict(chart.formats),
        "claim_rows": chart.claim_rows,
    }
    # Plotly's writer knows NumPy's and pandas' values.
    return json.loads(to_json_plotly(saved))


def chart_from_json(saved: dict[str, Any]) -> Chart:
    numbers = pd.DataFrame(saved["numbers"]["data"], columns=saved["numbers"]["columns"])
    for name in saved["dates"]:
        numbers[name] = pd.to_datetime(numbers[name], format="ISO8601")
    drawn = saved["figure"]
    figure = None if drawn is None else draw_parts.figure(drawn["data"], drawn["layout"])
    key, title, caption = (str(saved[name]) for name in ("key", "title", "caption"))
    return Chart(key, title, caption, numbers, figure, dict(saved["formats"]), bool(saved["claim_rows"]))
