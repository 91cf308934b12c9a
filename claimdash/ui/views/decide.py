"""What to do with a model's predictions, tried on the claims that it was tested on."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from claimdash.charts import deciding as decide
from claimdash.deciding import automation, worklist
from claimdash.explaining.reasons import QUICK_MODELS, SLOW_CLAIMS
from claimdash.export import sheets
from claimdash.modelling.run import Run
from claimdash.project.project import Project
from claimdash.ui import card
from claimdash.ui.views.explain import choose_class, model_in_use, warn_if_no_skill
from claimdash.ui.views.predict import undecided
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.download import download
from claimdash.ui.workspace import bind, keep

QUESTIONS = ["Which do we open first?", "Which need no review?", "Are the predictions true?"]
MOST_REVIEWS = 100_000


def show(run: Run) -> None:
    warn_if_no_skill(run)
    question, chooser = st.columns([3, 1], vertical_alignment="bottom")
    with question:
        asked = keep(
            st.segmented_control,
            "Question",
            QUESTIONS,
            key="decision",
            default=QUESTIONS[0],
            label_visibility="collapsed",
        )
    with chooser:
        model = model_in_use(run)
    (_open_first, _no_review, _calibration)[QUESTIONS.index(asked)](run, model)


def _ask(
    widget: Callable[..., Any],
    label: str,
    *args: Any,
    run: Run,
    sets: str,
    now: Any,
    per: float = 1,
    **look: Any,
) -> Any:
    def change(project: Project, new: Any) -> Project:
        return project.deciding(run, **{sets: new if per == 1 or new is None else new / per})

    return bind(
        widget,
        label,
        *args,
        key=f"decide-{sets}",
        now=now if per == 1 or now is None else round(now * per),
        change=change,
        **look,
    )


def _ask_review(run: Run) -> worklist.Review:
    review, classes = steps.need_project().review_of(run), run.target.classes
    own, ask = steps.need_project().decisions_for(run), partial(_ask, run=run)
    figure = partial(ask, st.number_input, value=None, format="%.15g")
    with st.container(horizontal=True):
        if review.label is not None:
            ask(st.selectbox, "Outcome to catch", classes, sets="outcome", now=classes[review.label])
        most = min(len(run.rows), MOST_REVIEWS)
        ask(
            st.number_input,
            "Claims we can review",
            1,
            most,
            step=10,
            sets="capacity",
            now=min(review.capacity, most),
        )
        figure("Cost of a review", 0.0, step=10.0, sets="cost", now=own.cost)
        if review.label is not None and (options := worklist.money_options(run)):
            ask(
                st.selectbox,
                "A catch is worth",
                [*options, ""],
                sets="money",
                now=review.money or "",
                format_func=lambda name: name or "A fixed sum",
            )
        if review.label is not None and review.money is None:
            figure("Value of a catch", 0.0, step=500.0, sets="value", now=own.value)
        ask(
            st.number_input,
            "Per cent of it recovered",
            0,
            100,
            value=None,
            step=5,
            sets="recovered",
            now=own.recovered,
            per=100,
        )
    if not review.prices:
        st.caption("Fill in the empty boxes to see what the reviews would save.")
    return review


def _open_first(run: Run, model: str) -> None:
    review = _ask_review(run)
    ways, curve = decide.worklist_charts(run, model, review)
    card.show(ways if review.prices else curve)
    tested = len(worklist.tried_on(run, model).rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        make = partial(worklist_file, run, model, review)
        download("Download the worklist", make, "worklist.xlsx", type="primary", icon=":material/download:")
        all_explained = model in QUICK_MODELS or review.capacity <= SLOW_CLAIMS
        reasons = "the reasons for each" if all_explained else f"reasons for the first {SLOW_CLAIMS}"
        top = min(review.capacity, tested)
        live = "Undecided claims" if undecided(run) else "New claims"
        st.caption(
            f"For Excel: the top {top:,} of {tested:,} tested claims, with {reasons}. Their outcomes are "
            f"known. For a list to work through, see {live}."
        )
    if review.prices:
        card.show(curve)
    card.show(decide.first_to_open(run, model, review))


def worklist_file(run: Run, model: str, review: worklist.Review) -> bytes:
    listed = worklist.worklist(run, model, review)
    formats = {listed.columns[1]: "#,##0.00" if review.label is None else "0.0%", "Expected saving": "#,##0"}
    return sheets.to_xlsx({"Worklist": listed}, formats)


def _no_review(run: Run, model: str) -> None:
    own, limit = steps.need_project().decisions_for(run), 0.0
    with st.container(horizontal=True):
        accuracy = _ask(
            st.selectbox,
            "Decisions must be right for",
            automation.ACCURACIES,
            run=run,
            sets="accuracy",
            now=own.accuracy
            if own.accuracy in automation.ACCURACIES
            else automation.default_accuracy(worklist.tried_on(run, model), model),
            format_func=lambda share: f"{100 * share:g}% of claims",
            width=260,
        )
        if not run.target.classes:
            usual = automation.default_limit(run) if own.limit is None else own.limit
            label = "No review is needed up to"
            limit = _ask(
                st.number_input,
                label,
                run=run,
                sets="limit",
                now=usual,
                format="%.15g",
                step=100.0,
                width=260,
            )
    for chart in decide.automation_charts(run, model, accuracy, limit):
        card.show(chart)


def _calibration(run: Run, model: str) -> None:
    with st.container(width=300):
        label = choose_class(run, "decide")
    card.show(decide.true_chances(run, model, label))
