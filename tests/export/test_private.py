"""Marked names, numbers and notes are planted in a book. None may come out in a report or a pipeline."""

import io
import os
import re
import zipfile
import zlib

import joblib
import numpy as np
import pandas as pd
import pytest

from claimdash import final_model, plan_study, read, train
from claimdash.book.understanding import book_of
from claimdash.cli import main
from claimdash.export import report
from claimdash.export.predictions import pipeline_file
from claimdash.project.project import Project
from claimdash.reading import Upload, from_frame

BOOKS = int(os.environ.get("CLAIMDASH_BOOKS", 12))
MARKS = re.compile("(?i)zqx|7700 ?900|QQ9\\d{5}|Ж|龘|31/02/19")
GIVEN = ["Anna", "Peter", "Tendai", "Yusuf", "Ines", "Oluwa", "Marek"]


def surname(random):
    return "Zqx" + "".join(random.choice(list("aeiourlmnst"), 4))


PLANTS = {
    "Claimant": lambda random: f"{random.choice(GIVEN)} {surname(random)}",
    "Field 7": lambda random: f"{surname(random)}, {random.choice(GIVEN)}",
    "Лицо": lambda random: f"Иван Ж{''.join(random.choice(list('аеиорлмнст'), 5))}",
    "Party": lambda random: "龘" + "".join(random.choice(list("明华伟芳娜敏静丽强磊军洋勇艳杰娟涛超"), 2)),
    "Matter": lambda random: f"{surname(random)} v. City of Anytown",
    "Contact": lambda random: f"07700 900{random.integers(100, 999)}",
    "Ref 2": lambda random: f"QQ9{random.integers(10000, 99999)}C",
    "Mail": lambda random: f"{surname(random)}@example.com",
    "Notes": lambda random: f"Spoke to {surname(random)} about the damage on day {random.integers(99)}",
    "Remark": lambda random: (
        f"Rang Mr Zqx{random.choice(list('abc'))} again about item {random.integers(14)} of the claim"
    ),
}


def planted(seed, rows=700):
    random = np.random.default_rng(seed)
    cause = random.choice(["Fire", "Theft", "Glass", "Storm"], rows)
    denied = random.random(rows) < np.where(cause == "Theft", 0.7, 0.15)
    lost = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(1000, size=rows), "D")
    frame = pd.DataFrame(
        {
            "Claim No": [f"C{row:05}" for row in range(rows)],
            "Loss Date": lost.strftime("%Y-%m-%d"),
            "Date of Birth": (lost - pd.to_timedelta(random.integers(7000, 29000, rows), "D")).strftime(
                "%Y-%m-%d"
            ),
            "Cause": cause,
            "Branch": random.choice(["North", "South", "East"], rows),
            "Amount": (random.lognormal(7, 1.2, rows) * np.where(cause == "Fire", 4, 1)).round(2),
            "Status": np.where(denied, "Denied", "Paid"),
        }
    ).astype(object)
    for name in random.choice(list(PLANTS), 4, replace=False):
        frame[name] = [PLANTS[name](random) for _ in range(rows)]
    if "Notes" in frame:
        frame.loc[denied & (random.random(rows) < 0.3), "Notes"] += ", says Zqxton"
    largest = frame["Amount"].astype(float).nlargest(12).index
    for name in frame.columns[:7]:
        for row in (random.choice(largest), random.integers(rows)) if random.random() < 0.8 else ():
            stray = PLANTS[random.choice(list(PLANTS))](random)
            frame.loc[[row, row // 2][: 1 + seed % 2], name] = random.choice(
                [stray, surname(random)], p=[0.8, 0.2]
            )
    frame.loc[random.integers(rows), "Date of Birth"] = "31/02/1961"
    return frame


def inside(data):
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return re.sub(r"(?s)<script>.*?</script>|\"csv\":\"[^\"]*\"", "", data.decode())
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = [package.read(name) for name in package.namelist() if not name.endswith((".bin", ".jpeg"))]
    return " ".join(map(inside, parts))


def around(text):
    return [text[max(found.start() - 90, 0) : found.end() + 30] for found in MARKS.finditer(text)][:3]


@pytest.mark.parametrize("seed", range(BOOKS))
def test_nothing_planted_is_in_any_format_or_in_the_pipeline(seed):
    frame = planted(seed)
    premiums = pd.DataFrame(
        {
            "Year": [2021, 2022, 2023] * 3,
            "Branch": ["North"] * 3 + ["South"] * 3 + ["East"] * 3,
            "Earned Premium": 9e5,
        }
    )
    files = {"book.csv": frame} | ({"premiums.csv": premiums} if seed % 3 == 0 else {})
    project = Project.opened(
        [Upload(name, each.to_csv(index=False).encode()) for name, each in files.items()]
    )
    target = ("Status", "Amount")[seed % 2]
    run = train(project.table, plan_study(project.table, target, models=["linear", "tree"], folds=3))
    document = report.compose(project.with_run(run).reporting(unticked=()))
    assert {"patterns", "position", "large-losses", "results"} <= {each.key for each in document.sections}
    assert around(" ".join(chart.numbers.to_csv() for chart in document.charts)) == []
    for ending in report.FORMATS:
        assert around(inside(report.render(document, ending))) == []
    exported = pipeline_file(run, "linear")
    assert not re.findall(b"(?i)zqx[a-z]*|7700 900|QQ9\\d{5}", zlib.decompress(exported))
    ours = final_model(run, "linear").predict_proba(project.table.frame)
    pipeline = joblib.load(io.BytesIO(exported))
    theirs = pipeline.predict_proba(frame) if target == "Status" else pipeline.predict(frame)
    assert theirs == pytest.approx(ours, rel=1e-4)


@pytest.mark.parametrize("name", [name for name in PLANTS if name not in ("Notes", "Remark")])
def test_names_and_numbers_are_personal_in_any_script_and_under_any_heading(name):
    random = np.random.default_rng(0)
    frame = planted(0).iloc[:, :7].assign(**{name: [PLANTS[name](random) for _ in range(700)]})
    assert set(book_of(from_frame(frame)).personal) == {"Date of Birth", name}


def test_a_cells_control_codes_are_read_and_reach_no_terminal(tmp_path, capsys):
    frame = pd.DataFrame({"Cause": ["Fire\x1b[2J\a", "Theft"] * 30, "Size\x1b[31m": range(60)})
    frame.to_csv(tmp_path / "claims.csv", index=False)
    assert len(read(tmp_path / "claims.csv")) == 60
    assert main(["profile", str(tmp_path / "claims.csv")]) == 0
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and "Size\\x1b[31m" in printed


@pytest.mark.parametrize(
    "values",
    [
        ["王燚龘", "李明", "张伟芳", "陈静"],
        ["Юрий Страйков", "Анна Петрова", "Олег Шевченко"],
        ["Blatherby v Tesco", "Estate of Ng", "Okoro vs. Acme"],
        ["PRAWNLEY, J", "OKORO, T", "B. Dlamini"],
        ["محمد الفارسي", "فاطمة النور", "خالد منصور"],
    ],
)
def test_a_few_names_on_many_claims_are_personal_and_a_few_causes_are_not(values):
    causes = {
        "F2": ["火灾", "盗窃", "水损"],
        "F3": ["Пожар дома", "Кража", "Залив"],
        "F4": ["Plan A", "Plan B", "Plan C"],
    }
    frame = pd.DataFrame({name: np.resize(own, 600) for name, own in ({"F1": values} | causes).items()})
    assert book_of(from_frame(frame)).personal == ["F1"]


@pytest.mark.parametrize("header", ["Notes", "Handler remarks", "Description"])
def test_a_few_stock_notes_are_free_text_too(header):
    notes = ["Insured rang from the Quillfeather clinic today", "Photos received and passed to the engineer"]
    which = np.random.default_rng(0).integers(0, 2, 300)
    frame = pd.DataFrame({header: np.take(notes, which), "Paid": 900 - 800 * which + np.arange(300.0)})
    document = report.to_bytes(Project.of(from_frame(frame)), ".xlsx")
    assert "Paid" in inside(document) and "Quillfeather" not in inside(document)
