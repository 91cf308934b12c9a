"""The views of the Compare page, below its verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from claimdash.charts.comparing import amounts, classes, scores
from claimdash.charts.forecasting import past_totals
from claimdash.comparing import confusion
from claimdash.comparing.method import chosen_words
from claimdash.comparing.scores import SCORES, score_keys
from claimdash.explaining.factors import default_class
from claimdash.modelling.planning import improved
from claimdash.modelling.run import Run
from claimdash.ui import card
from claimdash.ui.views import training
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import current, keep

BUDGETS = {"Half a minute": 30, "2 minutes": 120, "10 minutes": 600}


def views(run: Run) -> dict[str, Callable[[Run], None]]:
    shown: dict[str, Callable[[Run], None]] = {"Folds": folds}
    if run.study.is_forecast:
        shown = {"Past dates": past_dates, "Ranking": ranking, "Actual and predicted": actual_and_predicted}
        return shown | ({"Set-ups": set_ups} if len(steps.need_project().runs) > 1 else {})
    if run.target.classes:
        shown |= {"Confusion matrices": matrices, "Classes": per_class, "Curves": curves}
    else:
        shown |= {"Ranking": ranking, "Actual and predicted": actual_and_predicted}
        shown |= {"GLM relativities": relativities} if "linear" in run.models else {}
    return shown | {"Improve": improve} | ({"Set-ups": set_ups} if len(steps.need_project().runs) > 1 else {})


def past_dates(run: Run) -> None:
    card.show(past_totals(run))
    folds(run, "gini")


def folds(run: Run, usual: str = "") -> None:
    with _controls():
        key = keep(
            st.selectbox,
            "Score",
            score_keys(run),
            format_func=lambda key: SCORES[key].name,
            key=f"score:{usual or run.target.deciding}",
            default=usual or run.target.deciding,
            width=280,
        )
        zoomed = keep(st.toggle, "Zoom in on the differences", key="zoomed", default=False)
    card.show(scores.by_fold(run, key, zoomed))


def matrices(run: Run) -> None:
    with _controls():
        models = keep(
            st.multiselect,
            "Models",
            run.models,
            format_func=run.name,
            key=f"matrices:{id(run)}",
            default=classes.leading(run),
        )
        names = {"All folds": None} | {f"Fold {name}": fold for fold, name in enumerate(run.fold_names)}
        fold = names[keep(st.selectbox, "Fold", list(names), key="fold", default="All folds", width=170)]
        shares = (
            keep(st.segmented_control, "Show", ["Counts", "Shares"], key="cells", default="Counts")
            == "Shares"
        )
    chart = classes.matrices(run, tuple(models) or classes.leading(run), fold, shares)
    cells = list(chart.numbers[["Model", "Actual", "Predicted"]].itertuples(index=False))
    key = f"cell:{id(run)}:{models}"
    card.show(chart, lambda place: st.session_state.update({key: place}))
    picked = st.selectbox(
        "List the claims in a cell",
        range(len(cells)),
        None,
        lambda place: "{}: {} called {}".format(*cells[place]),
        key,
        placeholder="Click a cell above, or choose one here",
        width=560,
    )
    if picked is None:
        return
    name, actual, predicted = cells[picked]
    model = next(model for model in run.models if run.name(model) == name)
    card.show_claims(
        run.table, confusion.claims_in(run, model, actual, predicted, fold), f"{actual} called {predicted}"
    )


def per_class(run: Run) -> None:
    card.show(classes.averages(run))
    card.show(classes.per_class(run, _model(run)))


def curves(run: Run) -> None:
    labels = run.target.classes
    label = keep(
        st.selectbox,
        "Class to find",
        labels,
        key="curve_class",
        default=labels[default_class(run) or 0],
        width=280,
    )
    card.show(classes.curves(run, labels.index(label), "roc"))
    card.show(classes.curves(run, labels.index(label), "precision"))


def ranking(run: Run) -> None:
    card.show(amounts.lorenz(run))
    card.show(amounts.lift(run, _model(run)))


def actual_and_predicted(run: Run) -> None:
    with _controls():
        model = _model(run)
        column = keep(
            st.selectbox, "By", run.plan.inputs, key="expected_by", default=run.plan.inputs[0], width=280
        )
    card.show(amounts.actual_against_expected(run, model, column))
    card.show(amounts.errors(run, model))


def relativities(run: Run) -> None:
    with st.spinner("Fitting the GLM on all rows"):
        card.show(amounts.relativities(run))


def improve(run: Run) -> None:
    st.markdown(
        "Try other settings for each model, and a blend of them. The test rows have no say in the choice."
    )
    with _controls():
        budget = keep(
            st.segmented_control, "Spend about", list(BUDGETS), key="budget", default="Half a minute"
        )
        if st.button("Improve these models", type="primary", disabled=current().training):
            training.start([improved(run, BUDGETS[budget]).study], "Set-ups", run)
    model = next(model for model in run.trained if model != "ensemble")
    with st.spinner(f"Training {run.name(model)} on fewer claims, to see whether more would help"):
        card.show(scores.learning_curve(run, model))


def set_ups(run: Run) -> None:
    for sentence in chosen_words(run):
        st.markdown(plain(sentence))
    card.show(scores.set_ups(run, steps.need_project().runs))


def offer_to_leave_out(run: Run, columns: Sequence[str]) -> None:
    with st.container(horizontal=True):
        for name in columns if len(run.plan.inputs) > 1 else ():
            if st.button(plain(f"Leave out {name} and train again"), disabled=current().training):
                study = run.study.changed(drop=[name])
                current().change(partial(replace, study=study))
                training.start([study], "Set-ups", run)


def _model(run: Run) -> str:
    return keep(
        st.selectbox,
        "Model",
        run.models,
        format_func=run.name,
        key=f"model:{id(run)}",
        default=run.trained[0],
        width=280,
    )


def _controls() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
