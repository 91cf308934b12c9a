"""Train models on folds of a claims file, and say which is best."""

import argparse
import json
import shlex
import sys
from typing import TYPE_CHECKING, Any

from claimdash.cli import sources, study_options
from claimdash.cli.output import aligned, check_writable
from claimdash.errors import ClaimdashError
from claimdash.modelling.study import Study

if TYPE_CHECKING:
    from claimdash.modelling.run import Run
    from claimdash.modelling.running.runner import Training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    study_options.add_arguments(parser)
    sources.add_arguments(parser)
    group = parser.add_argument_group("results")
    group.add_argument("--json", action="store_true", help="print JSON in place of tables")
    group.add_argument("--predictions", metavar="OUT.csv|xlsx", help="write each held-out prediction")
    group.add_argument("--report", metavar="OUT", action="append", help="write .html, .docx, .pptx or .xlsx")
    group.add_argument("--save", metavar="OUT.claimdash", help="save a project, which holds the claims")
    parser.add_argument("--like", metavar="PROJECT", help="run a saved project's study on these files")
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
    from claimdash.modelling.planning import plan_study, replan
    from claimdash.modelling.running.runner import Training
    from claimdash.project import file as project

    written = [options.predictions, options.save, *(options.report or ())]
    check_writable(written, [*options.files, options.join])
    if options.report:
        from claimdash.export import report

        for path in options.report:
            report.check(path)
    choices = study_options.choices(options)
    Study(**choices)  # A mistyped option is refused before the wait for the file.
    if options.like:
        saved = project.load(options.like)
        if not saved.runs:
            raise ClaimdashError(f"{options.like} holds no study. Train a model in it first.")
        table = sources.read(options, like=saved.table)
        plan = replan(table, saved.runs[-1].plan, **choices)
    elif not options.target:
        raise ClaimdashError("Say which column to predict, with --target COL.")
    else:
        table = sources.read(options)
        plan = plan_study(table, **choices)
    sources.tell(table, findings(table))
    training = Training(table, plan)
    _warn(training)
    result = training.finish(options.cluster, _show_progress)
    print(
        json.dumps(
            _summary(result) | {"findings": sources.as_json(table, [*findings(table), *result.findings])},
            indent=1,
        )
        if options.json
        else _text(result)
    )
    if options.predictions:
        held_out, excel = predictions(result), options.predictions.lower().endswith(".xlsx")
        project.write_whole(
            options.predictions, sheets.to_xlsx({"Held out": held_out}) if excel else sheets.to_csv(held_out)
        )
    if options.save:
        project.save(options.save, table, [result])
        print(f"Saved {options.save}. It contains the claims.", file=sys.stderr)
    for path in options.report or ():
        report.write(path, table, result)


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
