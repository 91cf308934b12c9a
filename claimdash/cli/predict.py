"""Predict new claims with a saved project's model."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

from claimdash.cli import sources
from claimdash.cli.output import check_outputs, write_all
from claimdash.errors import ClaimdashError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT.claimdash")
    parser.add_argument("files", nargs="+", metavar="FILE", help="the new claims")
    parser.add_argument(
        "--out", required=True, metavar="OUT.csv|xlsx", help="your sheet, with the predictions added"
    )
    parser.add_argument("--model", metavar="ID", help="default: the project's choice, or its best")
    parser.add_argument("--all-reasons", action="store_true", help="for every claim, even with a slow model")
    parser.add_argument(
        "--pipeline", metavar="OUT.joblib", help="also export the fitted pipeline, for Python"
    )
    sources.add_layout_arguments(parser)


def run(options: argparse.Namespace) -> None:
    outputs = [(options.out, (".csv", ".xlsx")), (options.pipeline, (".joblib", ".pkl"))]
    check_outputs(outputs, [options.project, options.join, *options.files])

    from claimdash.explaining import reasons
    from claimdash.export import predictions
    from claimdash.predicting import drift, scoring
    from claimdash.project import file
    from claimdash.reading.original import original
    from claimdash.wording import counted

    project = file.load(options.project)
    runs = [each for each in (*project.runs, project.run) if each and each.trained]
    if not runs:
        raise ClaimdashError(f"{options.project} holds no trained model. Train one, and save it again.")
    latest = runs[-1]
    if latest.study.is_forecast:
        raise ClaimdashError(
            f"{options.project} holds a forecast. For that, run: claimdash forecast FILE --like PROJECT"
        )
    model = options.model or project.model_of(latest)
    if model not in latest.trained:
        raise ClaimdashError(f'The project has no model "{model}". Choose from: {", ".join(latest.trained)}.')
    new = scoring.read_new(latest, options.files, options.join, **sources.choices(options))
    print(f"Fitting {latest.name(model)} on {latest.used:,} claims, and predicting…", file=sys.stderr)
    review = project.review_of(latest)
    excel = options.out.lower().endswith(".xlsx")
    with ThreadPoolExecutor(1) as pool:  # A fit takes one core.
        predicting = pool.submit(scoring.scored, new, latest, model, review, options.all_reasons)
        own = original(new.files, new.sheet, typed=excel)
        scoring.refit_findings(latest, model)
        drift.shifts(new, latest)
    result = predicting.result()
    write_all(
        {
            options.out: lambda: predictions.scored_sheet(new, result, excel, own=own),
            options.pipeline: lambda: predictions.pipeline_file(latest, model),
        }
    )

    print(scoring.summary(new, latest, model, result), *scoring.legend(new, latest, model, review), sep="\n")
    if not (options.all_reasons or model in reasons.QUICK_MODELS) and len(new.claims) > reasons.SLOW_CLAIMS:
        print(f"The top {reasons.SLOW_CLAIMS} have reasons. For every claim, add --all-reasons.")
    if not latest.target.classes:
        print(drift.range_meaning(latest, model))
    if outcome := drift.outcome(new, latest, model):
        print(outcome)
    for finding in drift.findings(new, latest, model):
        print(sources.in_a_line(finding, new.sheet))
    print(f"Wrote {counted(len(result))} to {options.out}.")
