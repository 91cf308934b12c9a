"""Tries the Windows zip under Wine 10 or newer.

python -m windows.try_under_wine claimdash-windows.zip [commands] [dashboard] [tests]

It needs the `test` extra, Chromium and uv.
Set WINE if the program has another name, and CLAIMDASH_REAL_DATA for the tests on the public files.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from io import BytesIO
from pathlib import Path
from typing import Any

import pptx

from tests.browser import driving
from windows.build import LIBRARIES, ROOT, install

WINE = os.environ.get("WINE", "wine")
FOLDER = "Mes données été"
COLUMN = "Άγρα 100% $x"
STUDY = ("--target", "Fraud Found", "--models", "linear,boosting", "--folds", "3")


def wine(folder: Path, *words: object, status: int = 0) -> str:
    done = subprocess.run(
        [WINE, *map(str, words)], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, check=False
    )
    assert done.returncode == status, (words, done.stderr.decode(errors="replace"))
    return (done.stderr if status else done.stdout).decode("cp1252", "replace")


def commands(folder: Path) -> None:
    def run(*words: object, status: int = 0) -> str:
        return wine(folder, folder / "claimdash" / "claimdash.exe", *words, status=status)

    fraud, history = "sinistres été.csv", "synthetic-history-claims.csv"
    shutil.copy(ROOT / "data" / history, folder)
    text = (ROOT / "data" / "synthetic-fraud-claims.csv").read_text(encoding="utf-8")
    (folder / fraud).write_text(text.replace("Branch", COLUMN), encoding="utf-8")
    assert json.loads(run("profile", fraud, "--json"))["columns"][2]["name"] == COLUMN
    assert json.loads(run("patterns", fraud, "--json"))["rows"] == 3000
    assert json.loads(run("overview", history, "--json", "--report", "pack.pptx"))["open"] > 0
    assert json.loads(run("forecast", history, "--json", "--out", "open.xlsx"))["expected"] > 0
    outputs = ("--report", "rapport é.docx", "--report", "r.xlsx", "--save", "p.claimdash")
    first = json.loads(run("compare", fraud, *STUDY, "--drop", COLUMN, "--json", *outputs))
    run("predict", "p.claimdash", fraud, "--out", "predicted.xlsx", "--pipeline", "model.joblib")

    words = zipfile.ZipFile(folder / "r.xlsx").read("xl/sharedStrings.xml").decode()
    [repeat] = re.findall(r">(claimdash compare [^<]*)<", words)
    # Wine's cmd reads a batch file in an old code page, so other alphabets go by their escapes here.
    batch = re.sub(r"[^\x00-\x7f]", lambda found: f"~{ord(found[0]):04x}", f"@claimdash\\{repeat} --json")
    (folder / "repeat.cmd").write_text(batch, encoding="ascii")
    again = json.loads(wine(folder, "cmd", "/c", "repeat.cmd"))
    assert [each["scores"] for each in again["models"]] == [each["scores"] for each in first["models"]]

    holding = "import subprocess, sys; held = open('r.xlsx', 'rb'); sys.exit(subprocess.call(sys.argv[1:]))"
    python = folder / "claimdash" / "python" / "python.exe"
    said = wine(
        folder,
        python,
        "-c",
        holding,
        "claimdash\\claimdash.exe",
        "overview",
        history,
        "--report",
        "r.xlsx",
        status=2,
    )
    assert "close it" in said and not list(folder.glob("*.draft"))


def dashboard(folder: Path) -> None:
    program, home = (
        [WINE, str(folder / "claimdash" / "claimdash.exe")],
        {"CLAIMDASH_HOME": f"Z:{folder / 'home'}"},
    )
    with driving.chromium() as browser:
        with started(folder, program, home) as server:
            stranger: Any = driving.Visitor(browser, server)
            for address in (server.url.rpartition("/")[0], server.url):
                assert stranger.page.goto(f"{address}/").status == 403
            second = subprocess.run(
                program, cwd=folder, env=os.environ | home, capture_output=True, check=True
            )
            assert f"already running at {server.link}" in second.stdout.decode()

            visitor: Any = driving.Visitor(browser, server)
            visitor.page.goto(server.link)
            visitor.settle().upload(ROOT / "data" / "synthetic-motor-claims.csv").go("explore").go(
                "train"
            ).train()
            assert (
                visitor.card("folds").is_visible()
                and visitor.pick("Confusion matrices").card("confusion").is_visible()
            )
            verdict = re.search("The model gets .*", visitor.text)
            for name in ("overview", "explain", "predict", "report"):
                visitor.go(name)
            slides = visitor.download(visitor.page.get_by_role("button", name=re.compile("PowerPoint$")))
            assert len(pptx.Presentation(BytesIO(slides)).slides) > 10
            saved = visitor.settle().download(visitor.page.get_by_role("button", name=re.compile("Save$")))
            (folder / "saved.claimdash").write_bytes(saved)
            assert verdict and "Traceback" not in server.log, server.log
        wine(folder, "wineboot", "--kill")
        with started(folder, program, home) as server:
            visitor.server = server
            visitor.page.goto(server.link)
            visitor.settle().page.get_by_role("button", name="Continue").first.wait_for()
            assert verdict[0] in visitor.upload(folder / "saved.claimdash").go("compare").text
        wine(folder, "wineboot", "--kill")


def started(folder: Path, program: list[str], home: dict[str, str]) -> Any:
    """As by a double click. Wine has no browser of its own to open."""
    return driving.Server(command=program, cwd=folder, env=home)


def tests(folder: Path) -> None:
    """On the zip's own Python and libraries, with pytest's added beside them."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
        "optional-dependencies"
    ]
    python, checkout, added = folder / "claimdash" / "python", folder / "checkout", folder / "added"
    install(added, *extras["test"], "--no-binary", "odfpy")
    for each in added.iterdir():
        if not (python / LIBRARIES / each.name).exists():
            shutil.move(each, python / LIBRARIES)
    shutil.copytree(
        ROOT, checkout, ignore=shutil.ignore_patterns(".*_cache", ".venv", ".git", ".peers", "*.zip")
    )
    command = [
        WINE,
        python / "python.exe",
        "-m",
        "pytest",
        "-q",
        "-n2",
        "--tb=short",
        "--ignore",
        "tests/browser",
    ]
    subprocess.run(list(map(str, command)), cwd=checkout, check=True)


def main(archive: str, *wanted: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.update(
            WINEPREFIX=f"{scratch}/wine", WINEDEBUG="-all", WINEDLLOVERRIDES="ucrtbase=n,b;winebrowser.exe="
        )
        zipfile.ZipFile(archive).extractall(folder := Path(scratch, FOLDER))
        for part in (commands, dashboard, tests):
            if part.__name__ in wanted or not wanted:
                part(folder)
                print(f"Under Wine, the {part.__name__} passed.", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
