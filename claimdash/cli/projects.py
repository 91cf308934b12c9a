"""For the subcommands that make a project: opening or repeating it, training it, and writing it out."""

import argparse
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from claimdash.cli import sources
from claimdash.cli.output import check_outputs, write_all

if TYPE_CHECKING:
    from claimdash.modelling.running.runner import Training
    from claimdash.project.project import Project


def add_arguments(parser: argparse.ArgumentParser, add_result: Callable[..., object]) -> None:
    add_result("--report", metavar="OUT", action="append", help="write .html, .docx, .pptx or .xlsx")
    add_result("--save", metavar="OUT.claimdash", help="save a project, which holds the claims")
    parser.add_argument("--like", metavar="PROJECT", help="repeat a saved project on these files")


def _saves_over(options: argparse.Namespace) -> bool:
    """A project may be saved over the one that it repeats, since it keeps that one's runs."""
    return bool(
        options.like and options.save and Path(options.like).resolve() == Path(options.save).resolve()
    )


def check(options: argparse.Namespace, *others: tuple[str | None, Sequence[str]]) -> None:
    """That every output can be written."""
    outputs = [*others, (options.save, (".claimdash",))]
    if options.report:
        from claimdash.export import report

        outputs += [(path, tuple(report.FORMATS)) for path in options.report]
    check_outputs(
        outputs, [*sources.files(options), options.join, None if _saves_over(options) else options.like]
    )


def opened(options: argparse.Namespace) -> "Project":
    """With any set-ups waiting to be trained."""
    from claimdash.project.project import Project

    reading = sources.choices(options)
    if not options.like:
        return Project.opened(sources.files(options), options.join, **reading)
    from claimdash.project import file
    from claimdash.project.repeat import repeated, with_past

    saved = file.load(options.like)
    if options.as_at and not options.where:  # It adds to the project's own filter.
        reading["filters"] = (*(each for each in saved.filters if each.test != "as at"), *reading["filters"])
    project = repeated(saved, sources.files(options), options.join, **reading)
    return with_past(project, saved) if _saves_over(options) else project


def trained(project: "Project", cluster: str | None, must: bool = True) -> "Project":
    """Unless the chosen set-up `must` run, one that doesn't suit the claims is skipped."""
    from claimdash.project.repeat import ready

    project, work = ready(project, must=project.chosen if must else None)
    for table, plan in work:
        from claimdash.modelling.running.runner import Training

        training = Training(table, plan, project.runs)
        _warn(training)
        project = project.with_run(training.finish(cluster, _show_progress))
    return project


def write(
    options: argparse.Namespace, project: "Project", others: Mapping[str | None, Callable[[], bytes]]
) -> None:
    from claimdash.export import report
    from claimdash.project import file, recipes

    for sentence in (*project.skipped, *(why for _, why in recipes.made(project)[1])):
        print(f"Warning: {sentence}", file=sys.stderr)
    reports = {path: partial(report.to_bytes, project, Path(path).suffix) for path in options.report or ()}
    write_all({options.save: lambda: file.to_bytes(project), **others, **reports})
    if options.save:
        earlier = ", and the earlier runs with theirs" if any(each.past for each in project.set_ups) else ""
        print(f"Saved {options.save}. It contains the claims{earlier}.", file=sys.stderr)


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
