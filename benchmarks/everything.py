"""Every page in a real browser, every subcommand and the Python calls, on files of many sizes and shapes.

python -m benchmarks.everything [browser] [command] [python] [NAME OF A SHAPE]...

Prints seconds, peak memory, and the growth from 65,535 to 650,000 rows. Training uses the default models,
on three folds to keep the whole run short.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.measuring import measured, real_file
from claimdash.synthetic import motor_claims
from tests.browser import driving

ROWS = 65_535
FOLDS = 3
CHOOSING_A_FILE = 3_000  # Milliseconds.
PAGES = ("overview", "explore", "train", "compare", "explain", "predict", "report", "data")


def made_up(measures: int = 8, classes: int = 3, garages: int = 20, texts: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(ROWS, measures)).round(3)).add_prefix("Measure ")
    garage = random.integers(garages, size=ROWS)
    signal = frame.iloc[:, :4].sum(axis=1) + random.normal(size=garages)[garage] + random.normal(size=ROWS)
    words = np.array(["".join(random.choice(list("abcdefghijklmnop"), 6)) for _ in range(5_000)])
    for number in range(texts):
        chosen = random.zipf(1.3, (ROWS, 12)) % len(words)
        frame[f"Description {number}"] = [" ".join(row) for row in words[chosen]]
        signal += (chosen == 9).any(axis=1)
    frame["Garage"] = [f"{words[code % 5_000]} {words[code // 5_000]}" for code in garage]
    return frame.assign(Status=pd.qcut(signal, classes, labels=[f"Stage {n}" for n in range(classes)]))


SHAPES = {
    "1,000": lambda: motor_claims(1_000),
    "65,535": motor_claims,
    "650,000": lambda: motor_claims(650_000),
    "500-columns": lambda: made_up(measures=498),
    "40-classes": lambda: made_up(classes=40),
    "20,000-categories": lambda: made_up(garages=20_000),
    "text": lambda: made_up(measures=1, texts=6),
    "tsa": lambda: real_file("tsa-2007-2009.xls"),
    "fremtpl2": lambda: real_file("fremtpl2-policies.csv.gz"),
}


def python_here(path: str) -> dict:
    from claimdash import final_model, plan_study, read, train, verdict
    from claimdash.comparing.scores import score_of

    figures = {}

    def timed(name, function, *arguments, **options):
        start = time.perf_counter()
        result = function(*arguments, **options)
        figures[name] = time.perf_counter() - start
        return result

    table = timed("read", read, path)
    run = timed("train", train, table, timed("plan_study", plan_study, table, folds=FOLDS, moment="review"))
    timed("verdict", verdict, run)
    leader = run.trained[0]
    timed("predict", timed("final_model", final_model, run, leader).predict, table.frame)
    return figures | {"best score": score_of(run, leader), "baseline": score_of(run, "baseline")}


def python(path: Path, folder: Path) -> dict:
    _, peak, printed = measured("-m", "benchmarks.everything", "here", path)
    return json.loads(printed) | {"peak MB": peak}


def command(path: Path, folder: Path) -> dict:
    from claimdash import plan_study, read

    saved, study = (
        folder / "saved.claimdash",
        ["--target", plan_study(read(path)).target, "--folds", FOLDS, "--moment=review"],
    )
    commands = {
        "--help": ["--help"],
        "profile": ["profile", path],
        "overview": ["overview", path],
        "patterns": ["patterns", path],
        "compare": ["compare", path, *study, "--save", saved, "--report", folder / "report.html"],
        "predict": ["predict", saved, path, "--out", folder / "scored.csv"],
    }
    results = {name: measured("-m", "claimdash", *words) for name, words in commands.items()}
    return {name: result[0] for name, result in results.items()} | {
        "peak MB": max(r[1] for r in results.values())
    }


def browser(path: Path, folder: Path) -> dict:
    figures = {}
    with driving.chromium() as chromium:
        start = time.perf_counter()
        with driving.Server() as server:
            page = driving.Visitor(chromium, server).page
            page.set_default_timeout(600_000)

            def timed(name, action, then):
                """From the action until the page shows `then` and has finished drawing."""
                begun = time.perf_counter()
                action()
                page.wait_for_function(f"() => {then} && ({driving.IDLE})()")
                figures[name] = max(figures.get(name, 0), time.perf_counter() - begun)
                page.wait_for_timeout(300)

            def go(name, label):
                link = (
                    page.get_by_test_id("stTopNavLink").filter(has_text=name.capitalize(), visible=True).first
                )
                timed(label, lambda: link.dispatch_event("click"), shows("h1", name.capitalize()))

            page.goto(server.url)
            page.wait_for_function(driving.IDLE)
            figures["start to first page"] = time.perf_counter() - start
            page.wait_for_timeout(CHOOSING_A_FILE)
            timed(
                "upload",
                lambda: page.locator("input[type=file]").first.set_input_files(path),
                shows("button", "Next:"),
            )
            for name in PAGES[:3]:
                go(name, f"{name}, first visit")
            page.get_by_role("spinbutton", name="Folds").fill(str(FOLDS))
            timed("a control", lambda: page.keyboard.press("Enter"), shows("p", f": {FOLDS} folds"))
            begun = time.perf_counter()
            page.get_by_test_id("stMain").get_by_role("button", name="Train").first.click()
            page.wait_for_function(f"() => {shows('.legendtext', 'Logistic|GLM')}")
            figures["first fold on screen"] = time.perf_counter() - begun
            page.wait_for_function(f"() => {shows('h1', 'Compare')} && {shows('.card', 'Baseline')}")
            figures["first model on Compare"] = time.perf_counter() - begun
            for name in ("explore", "data"):
                go(name, "page change while training")
            page.get_by_text("Training:").wait_for(state="hidden")
            figures["training"] = time.perf_counter() - begun
            for name in PAGES[3:-1]:
                go(name, f"{name}, first visit")
            for name in PAGES:
                go(name, "slowest later visit")
            return figures | {"server MB": psutil.Process(server.process.pid).memory_info().rss / 1e6}


def shows(selector: str, pattern: str) -> str:
    return f"[...document.querySelectorAll('{selector}')].some(each => /{pattern}/.test(each.textContent))"


def main(wanted: list[str]) -> None:
    ways = [way for way in (browser, command, python) if way.__name__ in wanted] or [browser, command, python]
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for shape in [name for name in SHAPES if name in wanted] or SHAPES:
            path = made = SHAPES[shape]()
            if isinstance(made, pd.DataFrame):
                made.to_csv(path := folder / "synthetic.csv", index=False)
            results[shape] = pd.concat({way.__name__: pd.Series(way(path, folder)) for way in ways})
            print(shape, results[shape].round(2).to_dict(), file=sys.stderr)
    table = pd.DataFrame(results)
    if {"65,535", "650,000"} <= set(table):
        table["growth"] = table["650,000"] / table["65,535"]
    print(table.round(2).to_string())


if __name__ == "__main__":
    if sys.argv[1:2] == ["here"]:
        print(json.dumps(python_here(sys.argv[2])))
    else:
        main(sys.argv[1:])
