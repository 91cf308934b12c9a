"""Train models on folds of a claims file, and say which is best."""

import argparse
import json
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimdash.cli import sources, study_options
from claimdash.cli.output import aligned, check_outputs, write_all
from claimdash.errors import ClaimdashError
from claimdash.modelling.study import Study

if TYPE_CHECKING:
    from claimdash.modelling.run import Run
    from claimdash.modelling.running.runner import Training
    from claimdash.project.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    study_options.add_arguments(parser)
    sources.add_arguments(parser)
    group = parser.add_argument_group("results")
    group.add_argument("--json", action="store_true", help="print JSON in place of tables")
    group.add_argument("--predictions", metavar="OUT.csv|xlsx", help="write each held-out prediction")
    group.add_argument("--report", metavar="OUT", action="append", help="write .html, .docx, .pptx or .xlsx")
    group.add_argument("--save", metavar="OUT.claimdash", help="save a project, which holds the claims")
    parser.add_argument("--like", metavar="PROJECT", help="repeat a saved project on these files")
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        default=argparse.SUPPRESS,
        help="train on this Dask scheduler's workers",
    )


def run(options: argparse.Namespace) -> None:
    from claimdash.checks import findings
    from claimdash.comparing.scores import predictions
    from claimdash.export import report, sheets
    from claimdash.project import file, recipes

    reports = options.report or ()
    # A project may be saved over the one that it repeats, since it keeps that one's runs.
    over = bool(
        options.like and options.save and Path(options.like).resolve() == Path(options.save).resolve()
    )
    outputs: list[tuple[str | None, tuple[str, ...]]] = [
        (options.predictions, (".csv", ".xlsx")),
        (options.save, (".claimdash",)),
    ]
    outputs += [(path, tuple(report.FORMATS)) for path in reports]
    check_outputs(outputs, [*options.files, options.join, None if over else options.like])
    for path in reports:
        report.check(path)
    project = _trained(_asked(options, over), options.cluster)
    for sentence in (*project.skipped, *(why for _, why in recipes.made(project)[1])):
        print(f"Warning: {sentence}", file=sys.stderr)
    written: dict[str | None, Callable[[], bytes]] = {options.save: lambda: file.to_bytes(project)}
    if result := project.run:
        found = sources.as_json(result.table, [*findings(result.table), *result.findings])
        print(json.dumps(_summary(result) | {"findings": found}, indent=1) if options.json else _text(result))
        excel = str(options.predictions).lower().endswith(".xlsx")
        written[options.predictions] = lambda: (
            sheets.to_xlsx({"Held out": predictions(result)}) if excel else sheets.to_csv(predictions(result))
        )
    write_all(written | {path: partial(report.to_bytes, project, Path(path).suffix) for path in reports})
    if options.save:
        earlier = ", and the earlier runs with theirs" * any(each.past for each in project.set_ups)
        print(f"Saved {options.save}. It contains the claims{earlier}.", file=sys.stderr)


def _asked(options: argparse.Namespace, keep_runs: bool) -> "Project":
    """With its set-ups waiting to be trained, and the one to show chosen."""
    from claimdash.project import file
    from claimdash.project.project import Project
    from claimdash.project.repeat import repeated, with_past

    changes, reading = study_options.choices(options), sources.choices(options)
    study = Study(**changes)  # A mistyped option is refused before the wait for the file.
    if not options.like:
        if not study.target:
            raise ClaimdashError("Say which column to predict, with --target COL.")
        return Project.opened(options.files, options.join, **reading).expecting(study)
    saved = file.load(options.like)
    project = repeated(saved, options.files, options.join, **reading)
    shown = next((each for each in project.set_ups if each.number == project.chosen), None)
    if shown is None and not study.target and (options.predictions or not (options.report or options.save)):
        raise ClaimdashError(f"{options.like} holds no study. Train a model in it first, or give --target.")
    if shown and (changes or "filters" in reading):
        filters = project.filters if "filters" in reading else shown.filters
        project = project.expecting(shown.study.changed(**changes), filters)
    elif study.target:
        project = project.expecting(study)
    return with_past(project, saved) if keep_runs else project


def _trained(project: "Project", cluster: str | None) -> "Project":
    from claimdash.checks import findings
    from claimdash.modelling.running.runner import Training
    from claimdash.project.repeat import ready

    sources.tell(project.table, findings(project.table))
    project, work = ready(project, must=project.chosen)
    for table, plan in work:
        training = Training(table, plan, project.runs)
        _warn(training)
        project = project.with_run(training.finish(cluster, _show_progress))
    return project


def _warn(training: "Training") -> None:
    """What is better known before the wait."""
    sources.tell(training.table, training.sample.findings)
    said = [
        f"{model}: {note}." for model in training.plan.models if "sample" in (note := training.caveat(model))
    ]
    for sentence in said:
        print(sentence, file=sys.stderr)


def _show_progress(training: "Training") -> None:
    done = sum(part in training.done for part in training.parts)
    if sys.stderr.isatty() or done == len(training.parts):
        last = done == len(training.parts)
        print(f"Trained {done} of {len(training.parts)} fits", end="\n" if last else "\r", file=sys.stderr)


def _summary(run: "Run") -> dict[str, Any]:
    from claimdash.comparing.scores import all_scores, fold_scores
    from claimdash.comparing.verdict import verdict

    models = []
    for model, result in run.results.items():
        entry: dict[str, Any] = {
            "id": model,
            "error": result.error,
            "seconds": result.seconds,
            "scores": {},
            "folds": [],
        }
        if not result.error:
            folds = fold_scores(run, model)
            entry["scores"] = _with_nulls(all_scores(run, model))
            entry["folds"] = [_with_nulls(scores) for scores in folds.to_dict("records")]
        models.append(entry | {"note": result.caveat})
    found = verdict(run)
    latest = run.latest and {
        "time": run.latest.study.time,
        "period": run.latest.fold_names[0],
        "models": _summary(run.latest)["models"],
    }
    return {
        "task": run.plan.task,
        "rows": run.used,
        "inputs": run.plan.inputs,
        "left_out": run.plan.left_out,
        "deciding_score": run.target.deciding,
        "models": models,
        "verdict": {
            "best": found.best,
            "tied_with": found.tied_with,
            "text": " ".join([found.text, *found.notes]),
            "suspects": found.suspects,
        },
        "latest": latest,
        "no_latest": run.no_latest or None,
    }


def _with_nulls(scores: dict[str, float]) -> dict[str, float | None]:
    return {key: value if abs(value) < float("inf") else None for key, value in scores.items()}


def _text(run: "Run") -> str:
    from claimdash.charts.comparing.scores import leaderboard
    from claimdash.comparing.method import chosen_words
    from claimdash.comparing.verdict import verdict
    from claimdash.export.cells import cells
    from claimdash.plotting.theme import PLAIN

    found, board = verdict(run), cells(leaderboard(run), PLAIN, len(run.results))
    left_out = [f"  {name}: {reason}" for name, reason in run.plan.left_out.items()]
    blocks = [
        "\n".join([found.text, *found.notes, *chosen_words(run)]),
        f"To try without: {shlex.join(study_options.words(Study(drop=found.suspects)))}"
        * bool(found.suspects),
        aligned([board.header, *board.rows], board.numeric),
        "\n".join(["Left out:", *left_out]) if left_out else "",
        "\n".join(
            f"{finding.message} {finding.remedy}".strip()
            for finding in run.findings
            if finding.message not in found.notes
        ),
    ]
    return "\n\n".join(filter(None, blocks))
