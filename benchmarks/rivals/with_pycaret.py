"""PyCaret's compare_models on six models. Its boosting is LightGBM, the quickest that it offers."""

import json
import os
import sys
import time
from pathlib import Path

import pandas as pd
from sklearn.model_selection import PredefinedSplit

if __name__ == "__main__":
    os.chdir(Path(sys.argv[1]).parent)  # PyCaret writes a log where it runs.
    from pycaret.classification import compare_models, pull, setup

    frame = pd.read_csv(sys.argv[1], keep_default_na=False, na_values=[""])
    fold = frame.pop("fold")
    # PyCaret fails on punctuation in names and categories.
    frame.columns = frame.columns.str.replace(r"\W", "_", regex=True)
    for name in frame.select_dtypes(object):
        frame[name] = "v" + pd.Series(pd.factorize(frame[name])[0]).astype(str)
    start = time.perf_counter()
    spare = frame.groupby("target").head(5)  # It insists on a test set, which compare_models never uses.
    setup(
        frame,
        target="target",
        test_data=spare,
        index=False,
        fold_strategy=PredefinedSplit(fold),
        session_id=0,
        verbose=False,
    )
    compare_models(include=["rf", "lightgbm", "lr", "dt", "knn", "nb"], verbose=False, errors="raise")
    board = pull()
    seconds = time.perf_counter() - start
    print(
        json.dumps({"seconds": seconds, "accuracy": board["Accuracy"].max(), "roc_auc": board["AUC"].max()})
    )
