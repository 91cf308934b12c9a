"""What to do with a model's predictions, tried on the claims that it was tested on."""

import streamlit as st

from claimdash.charts import deciding as decide
from claimdash.deciding import automation, worklist
from claimdash.explaining.reasons import QUICK_MODELS, SLOW_CLAIMS
from claimdash.export import sheets
from claimdash.modelling.run import Run
from claimdash.ui import card
from claimdash.ui.views.explain import choose_class, choose_model, warn_if_no_skill
from claimdash.ui.workspace import current, keep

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
        model = choose_model(run)
    (_open_first, _no_review, _calibration)[QUESTIONS.index(asked)](run, model)


def review_of(run: Run) -> worklist.Review:
    """What the user last asked of a worklist for these outcomes, or the defaults."""
    review = current().settings.get(f"review:{run.target.name}:{run.target.classes}")
    return (
        review
        if review and review.money in (None, *worklist.money_options(run))
        else worklist.default_review(run)
    )


def _ask_review(run: Run) -> worklist.Review:
    start, key = worklist.default_review(run), f"review:{run.target.name}:{run.target.classes}"
    with st.container(horizontal=True):
        label = choose_class(run, "Outcome to catch")
        most = min(len(run.rows), MOST_REVIEWS)
        capacity = keep(
            st.number_input,
            "Claims we can review",
            1,
            most,
            step=10,
            key=f"{key}:capacity",
            default=start.capacity,
        )
        cost = keep(
            st.number_input,
            "Cost of a review",
            0.0,
            step=10.0,
            format="%.15g",
            key=f"{key}:cost",
            default=start.cost,
        )
        money, value = start.money, start.value
        if label is not None and (options := worklist.money_options(run)):
            money = (
                keep(
                    st.selectbox,
                    "A catch is worth",
                    [*options, ""],
                    key=f"{key}:money",
                    default=money or "",
                    format_func=lambda name: name or "A fixed sum",
                )
                or None
            )
        if label is not None and money is None:
            value = keep(
                st.number_input,
                "Value of a catch",
                0.0,
                step=500.0,
                format="%.15g",
                key=f"{key}:value",
                default=value,
            )
        recovered = keep(
            st.number_input,
            "Per cent of it recovered",
            0,
            100,
            step=5,
            key=f"{key}:recovered",
            default=round(100 * start.recovered),
        )
    st.caption("The cost and the value start as guesses. Put in your own.")
    current().settings[key] = worklist.Review(label, capacity, cost, money, value, recovered / 100)
    return current().settings[key]


def _open_first(run: Run, model: str) -> None:
    review = _ask_review(run)
    ways, curve = decide.worklist_charts(run, model, review)
    card.show(ways)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the worklist",
            lambda: worklist_file(run, model, review),
            "worklist.xlsx",
            sheets.XLSX_TYPE,
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        all_explained = model in QUICK_MODELS or review.capacity <= SLOW_CLAIMS
        reasons = "the reasons for each" if all_explained else f"reasons for the first {SLOW_CLAIMS}"
        st.caption(
            f"For Excel: the top {review.capacity:,} of {len(run.rows):,} tested claims, with {reasons}."
        )
    card.show(curve)
    card.show(decide.first_to_open(run, model, review))


def worklist_file(run: Run, model: str, review: worklist.Review) -> bytes:
    listed = worklist.worklist(run, model, review)
    formats = {listed.columns[1]: "#,##0.00" if review.label is None else "0.0%", listed.columns[2]: "#,##0"}
    return sheets.to_xlsx({"Worklist": listed}, formats)


def _no_review(run: Run, model: str) -> None:
    key, limit = f"automation:{run.target.name}", 0.0
    with st.container(horizontal=True):
        accuracy = keep(
            st.selectbox,
            "Decisions must be right for",
            automation.ACCURACIES,
            key=f"{key}:accuracy",
            default=automation.default_accuracy(run, model),
            format_func=lambda share: f"{100 * share:g}% of claims",
            width=260,
        )
        if not run.target.classes:
            limit = keep(
                st.number_input,
                "No review is needed up to",
                format="%.15g",
                step=100.0,
                key=f"{key}:limit",
                default=automation.default_limit(run),
                width=260,
            )
    for chart in decide.automation_charts(run, model, accuracy, limit):
        card.show(chart)


def _calibration(run: Run, model: str) -> None:
    with st.container(width=300):
        label = choose_class(run)
    card.show(decide.true_chances(run, model, label))
