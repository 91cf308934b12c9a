"""claimdash beside other tools, on the same columns and folds.

python -m benchmarks.models [study] [exact] [pycaret] [flaml]

Our time runs from a table that has been read to the verdict. It includes finding the columns to leave out,
and the extra test on the latest period. Nobody's time includes imports or reading the file.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from benchmarks.measuring import measured, real_file
from benchmarks.peers import run_in
from claimdash import leaderboard, plan_study, read, train, verdict
from claimdash.book.values import draw, numbers
from claimdash.comparing.scores import fold_scores
from claimdash.modelling.running.predictor import training_data
from claimdash.modelling.sample import sample_of
from claimdash.synthetic import motor_claims

RIVALS = Path(__file__).parent / "rivals"
PYCARET = ["pycaret==3.3.2", "six", "setuptools<81"]
FLAML = ["flaml[automl]", "pandas<3"]
SIX = "forest,boosting,linear,tree,neighbours,bayes"
EXACT_ROWS = 12_000
# The status study predicts from the paid and reserve figures.
WORKLOAD = {"moment": "review"}
TARGETS = {
    "synthetic.csv": "Claim Status",
    "tsa-2007-2009.xls": "Disposition",
    "carclaims.csv": "FraudFound",
    "datacar.csv": "claimcst0",
    "aus-injury.csv": "AggClaim",
}


def ours_here(path: str, models: str) -> dict:
    table = read(path)
    start = time.perf_counter()
    run = train(
        table,
        plan_study(table, TARGETS[Path(path).name], models=models.split(",") if models else None, **WORKLOAD),
    )
    verdict(run)
    seconds = time.perf_counter() - start
    first_fold = {model: fold_scores(run, model).iloc[0].to_dict() for model in run.trained}
    scores = leaderboard(run).loc[run.trained].drop(columns=["name", "note"]).to_dict("index")
    return {"seconds": seconds, "scores": scores, "first fold": first_fold}


def ours(path: Path, models: str = "") -> dict:
    _, peak, printed = measured("-m", "benchmarks.models", "ours", path, models)
    return json.loads(printed) | {"peak": peak}


def for_rivals(path: Path, folder: Path):
    """Our inputs, target and folds as a CSV. Dates are given as numbers of days."""
    table = read(path)
    study = plan_study(table, TARGETS[path.name], **WORKLOAD)
    sample = sample_of(table, study)
    frame = table.frame[list(study.inputs)]
    frame = frame.assign(**{name: numbers(frame[name]) for name in frame if table.kinds[name] == "date"})
    frame = frame.iloc[sample.rows].assign(target=sample.actual, fold=sample.folds.fold)
    frame = frame if sample.target.classes else frame.assign(weight=sample.weight)
    frame.to_csv(folder / "rival.csv", index=False)
    return folder / "rival.csv", sample


def plain(file: Path, model: str, folds: int) -> dict:
    return json.loads(measured(RIVALS / "plain.py", file, model, folds)[2])


def line(label: str, mine: dict, seconds: float, *scores: str) -> None:
    times = f"{mine['seconds']:.1f} s and {mine['peak']:,.0f} MB, against {seconds:.1f} s"
    print(f"{label}: {times} ({seconds / mine['seconds']:.1f} times). {'; '.join(scores)}", flush=True)


def study(path: Path, folder: Path) -> None:
    file, mine = for_rivals(path, folder)[0], ours(path, "forest,svm")
    forest, svm = plain(file, "forest", 10), plain(file, "svm", 1)
    line(
        f"Forest and SVM, {path.name} (their SVM: one fold, times ten)",
        mine,
        forest["seconds"] + 10 * svm["seconds"],
        f"forest accuracy {mine['scores']['forest']['accuracy']:.4f} against {forest['accuracy']:.4f}",
        f"AUC {mine['scores']['forest']['roc_auc']:.4f} against {forest['roc_auc']:.4f}",
        f"SVM in that fold {mine['first fold']['svm']['accuracy']:.4f} against {svm['accuracy']:.4f}",
    )


def exact(path: Path, folder: Path) -> None:
    """Our SVM and scikit-learn's exact one, on the same scaling of a sample."""
    table = read(path)
    table = table.take(draw(len(table), EXACT_ROWS))
    plan = plan_study(table, TARGETS[path.name], models=["svm"], folds=3, **WORKLOAD)
    run = train(table, plan)
    data, scores = training_data(run), []
    for fold in range(3):
        encoder, actual = run.results["svm"].fits[fold].encoder, data.sample.actual
        seen, unseen = data.sample.folds.split(fold)
        X = encoder.transform(data.values)
        scores.append(SVC().fit(X[seen], actual[seen]).score(X[unseen], actual[unseen]))
    mine = np.mean(run.output("svm").argmax(axis=1) == run.actual)
    print(f"SVM, {len(table):,} rows of {path.name}: accuracy {mine:.4f}, and exactly {np.mean(scores):.4f}")


def pycaret(path: Path, folder: Path) -> None:
    mine, theirs = ours(path, SIX), run_in(PYCARET, RIVALS / "with_pycaret.py", for_rivals(path, folder)[0])
    best = pd.DataFrame(mine["scores"]).max(axis=1)
    accuracy = f"best accuracy {best['accuracy']:.4f} against {theirs['accuracy']:.4f}"
    auc = f"best AUC {best['roc_auc']:.4f} against {theirs['roc_auc']:.4f}"
    line(f"Six models and PyCaret, {path.name}", mine, theirs["seconds"], accuracy, auc)


def flaml(path: Path, folder: Path) -> None:
    (file, sample), mine = for_rivals(path, folder), ours(path)
    target = sample.target
    theirs = run_in(FLAML, RIVALS / "with_flaml.py", file, 10 * mine["seconds"], target.power)
    outputs, folds = np.array(theirs["outputs"]), [sample.folds.fold == fold for fold in range(10)]
    signed_score = np.mean(
        [target.signed_score(sample.actual[rows], outputs[rows], sample.weight[rows]) for rows in folds]
    )
    model, scores = next(iter(mine["scores"].items()))
    score = f"{target.deciding} {scores[target.deciding]:.4f} ({model}) against {abs(signed_score):.4f}"
    line(f"Default models and FLAML, {path.name}", mine, theirs["seconds"], score)


def main(wanted: list[str]) -> None:
    names = list(TARGETS)
    plans = {study: names[:2], exact: names[:2], pycaret: names[:3], flaml: names[1:]}
    with tempfile.TemporaryDirectory() as scratch:
        synthetic = Path(scratch) / names[0]
        motor_claims().to_csv(synthetic, index=False)
        for comparison, files in plans.items():
            for name in files if not wanted or comparison.__name__ in wanted else ():
                comparison(synthetic if name == names[0] else real_file(name), Path(scratch))


if __name__ == "__main__":
    if sys.argv[1:2] == ["ours"]:
        print(json.dumps(ours_here(*sys.argv[2:])))
    else:
        main(sys.argv[1:])
