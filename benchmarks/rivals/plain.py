"""The script that a capable analyst would write: dense one-hot, z-scores, default models."""

import json
import sys
import time

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

path, model, folds = sys.argv[1:]
X = pd.read_csv(path, keep_default_na=False, na_values=[""])
y, fold = X.pop("target"), X.pop("fold")
encoder = make_column_transformer(
    (
        make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
        make_column_selector(dtype_include="number"),
    ),
    remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=50),
)
estimator = RandomForestClassifier(n_jobs=-1, random_state=0) if model == "forest" else SVC(C=1)
pipeline, accuracies, areas = make_pipeline(encoder, estimator), [], []
start = time.perf_counter()
for number in range(int(folds)):
    test = fold == number
    pipeline.fit(X[~test], y[~test])
    if model == "forest":
        chances = pipeline.predict_proba(X[test])
        areas.append(roc_auc_score(y[test], chances if y.nunique() > 2 else chances[:, 1], multi_class="ovr"))
    named = pipeline.classes_[chances.argmax(axis=1)] if model == "forest" else pipeline.predict(X[test])
    accuracies.append(np.mean(named == y[test]))
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, "accuracy": np.mean(accuracies), "roc_auc": np.mean(areas or np.nan)}))
