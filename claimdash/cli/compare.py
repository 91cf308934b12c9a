"""Train models on folds of a claims file, and say which is best."""

import argparse
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from claimdash.cli import projects, sources, study_options
from claimdash.cli.output import aligned
from claimdash.cli.pasting import pasteable
from claimdash.errors import ClaimdashError
from claimdash.modelling.study import Study

if TYPE_CHECKING:
    from claimdash.modelling.run import Run
    from claimdash.project.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    study_options.add_arguments(parser)
    sources.add_arguments(parser)
    group = parser.add_argument_group("results")
    group.add_argument("--json", action="store_true", help="print JSON in place of tables")
    group.add_argument("--predictions", metavar="OUT.csv|xlsx", help="write each held-out prediction")
    projects.add_arguments(parser, group.add_argument)
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        default=argparse.SUPPRESS,
        help="train on this Dask scheduler's workers",
    )


def run(options: argparse.Namespace) -> None:
    from claimdash.checks import findings
    from claimdash.comparing.scores import predictions
    from claimdash.export import sheets

    projects.check(options, (options.predictions, (".csv", ".xlsx")))
    project = _asked(options)
    sources.tell(project.table, findings(project.table))
    project = projects.trained(project, options.cluster)
    written: dict[str | None, Callable[[], bytes]] = {}
    if result := project.run:
        checked = project.table if result.table.question else result.table
        found = sources.as_json(checked, [*findings(checked), *result.findings])
        print(json.dumps(_summary(result) | {"findings": found}, indent=1) if options.json else _text(result))
        excel = str(options.predictions).lower().endswith(".xlsx")
        written[options.predictions] = lambda: (
            sheets.to_xlsx({"Held out": predictions(result)}) if excel else sheets.to_csv(predictions(result))
        )
    projects.write(options, project, written)


def _asked(options: argparse.Namespace) -> "Project":
    """With its set-ups waiting to be trained, and the one to show chosen."""
    changes = study_options.choices(options)
    study = Study(**changes)  # A mistyped option is refused before the wait for the file.
    asked = bool(study.target or study.question)
    if not (options.like or asked):
        raise ClaimdashError("Say which column to predict, with --target COL, or give a --question.")
    project, narrowed = projects.opened(options), bool(options.where or options.as_at)
    shown = next((each for each in project.set_ups if each.number == project.chosen and not each.past), None)
    if shown is None and not asked and (options.predictions or not (options.report or options.save)):
        raise ClaimdashError(f"{options.like} holds no study. Train a model in it first, or give --target.")
    if shown and (changes or narrowed):
        return project.expecting(
            shown.study.changed(**changes), project.filters if narrowed else shown.filters
        )
    return project.expecting(study) if asked else project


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
            "answer": _answer(run),
            "text": " ".join([found.text, *found.notes]),
            "suspects": found.suspects,
        },
        "latest": latest,
        "no_latest": run.no_latest or None,
    }


def _answer(run: "Run") -> str:
    from claimdash.comparing.verdict import usual_model, verdict
    from claimdash.deciding.answer import answer
    from claimdash.deciding.worklist import default_review

    return answer(run, usual_model(run), default_review(run)).found if run.trained else verdict(run).text


def _with_nulls(scores: dict[str, float]) -> dict[str, float | None]:
    return {key: value if abs(value) < float("inf") else None for key, value in scores.items()}


def _text(run: "Run") -> str:
    from claimdash.charts.comparing.scores import leaderboard
    from claimdash.comparing.method import chosen_words
    from claimdash.comparing.verdict import verdict
    from claimdash.export.cells import cells

    found, board = verdict(run), cells(leaderboard(run), len(run.results))
    left_out = [f"  {name}: {reason}" for name, reason in run.plan.left_out.items()]
    blocks = [
        "\n".join(dict.fromkeys([_answer(run), found.text, *found.notes, *chosen_words(run)])),
        (
            f"To try without: {pasteable(study_options.words(Study(drop=found.suspects)))}"
            if found.suspects
            else ""
        ),
        aligned([board.header, *board.rows], board.numeric),
        "\n".join(["Left out:", *left_out]) if left_out else "",
        "\n".join(
            f"{finding.message} {finding.remedy}".strip()
            for finding in run.findings
            if finding.message not in found.notes
        ),
    ]
    return "\n\n".join(filter(None, blocks))
