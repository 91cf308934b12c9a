"""The Predict page: a file of new claims, and taking the model away."""

import pandas as pd
import streamlit as st

from claimdash.charts.predicting import differences
from claimdash.decisions import Options
from claimdash.explaining import reasons
from claimdash.export import predictions, sheets
from claimdash.modelling.run import Run
from claimdash.predicting import drift, scoring
from claimdash.predicting.scoring import NewClaims
from claimdash.project import outlook
from claimdash.project.project import name_for
from claimdash.project.sources import Pattern
from claimdash.reading import Upload
from claimdash.ui import card, workspace
from claimdash.ui.views import recent, sources, sources_project
from claimdash.ui.views.explain import model_in_use
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import ask, show_findings
from claimdash.ui.widgets.grid import grid_height
from claimdash.ui.widgets.text import plain

NEW_SAMPLES = {"synthetic-motor-claims.csv": "synthetic-new-claims.csv"}
LISTED_CLAIMS = 200


def undecided(run: Run) -> NewClaims | None:
    project = steps.need_project()
    return None if project.set_up and project.set_up.past else outlook.undecided(run, project.sources)


def show_undecided(run: Run) -> None:
    with st.container(width=280):
        model = model_in_use(run)
    if new := undecided(run):
        _show_result(run, model, new)


def show_file(run: Run) -> None:
    settings = workspace.current().views

    def take(uploads: list[Upload]) -> None:
        settings["new_claims"] = (run, uploads, Options(), _read(run, uploads, Options()))

    drop, chooser = st.columns([3, 1])
    with drop:
        also = (
            f", together with the new {plain(run.table.reading.joined)}" if run.table.reading.joined else ""
        )
        sources.receive(f"New claims, with the same columns as the training file{also}", "new", take)
    with chooser:
        model = model_in_use(run)
    if "new_claims" not in settings:
        st.caption(
            "You get your own sheet back, with each claim's prediction, its reasons and its rank added."
        )
        if run.table.name in NEW_SAMPLES and st.button(
            "Try the sample's new claims", icon=":material/table_view:"
        ):
            sources.attempt(take, [sources.sample(NEW_SAMPLES[run.table.name])])
        return
    read_for, uploads, answers, new = settings["new_claims"]
    if read_for is not run:
        new = _read(run, uploads, answers)
        settings["new_claims"] = (run, uploads, answers, new)
    if answer := ask(new.sheet.findings, new.sheet):
        answers = answers.corrected(**answer)
        settings["new_claims"] = (None, uploads, answers, new)
        st.rerun()
    _show_result(run, model, new)


def _read(run: Run, uploads: list[Upload], answers: Options) -> NewClaims:
    given = {name: getattr(answers, name) for name in ("files", "rows_in", "rows_out", "newest")}
    return scoring.read_new(run, *Pattern.of(run.table).sorted_files(uploads), **given)


def _show_result(run: Run, model: str, new: NewClaims) -> None:
    review, everyone = steps.need_project().review_of(run), f"all_reasons:{new.sheet.digest}:{model}"
    settings = workspace.current().views
    with st.spinner(
        plain(f"Fitting {run.name(model)} on all {run.used:,} claims, and predicting…"), show_time=True
    ):
        result = scoring.scored(new, run, model, review, settings.get(everyone, False))
        found, outcome = drift.findings(new, run, model), drift.outcome(new, run, model)
        meaning = "" if run.target.classes else drift.range_meaning(run, model)
    st.subheader(plain(scoring.summary(new, run, model, result)), anchor=False)
    if outcome:
        st.markdown(plain(outcome))
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{name_for(new.sheet)} predicted"
        st.download_button(
            "Download your sheet with predictions",
            lambda: predictions.scored_sheet(new, result, excel=True),
            f"{name}.xlsx",
            disabled=len(result) >= sheets.EXCEL_ROWS,
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        st.download_button(
            "As CSV",
            lambda: predictions.scored_sheet(new, result, excel=False),
            f"{name}.csv",
            on_click="ignore",
        )
        if (
            model not in reasons.QUICK_MODELS
            and len(new.claims) > reasons.SLOW_CLAIMS
            and everyone not in settings
        ):
            st.button("Give reasons for all", on_click=lambda: settings.update({everyone: True}))
            st.caption(f"The top {reasons.SLOW_CLAIMS} have reasons. This model takes a while for the rest.")
    _show_worklist(new, result)
    st.caption(plain(" ".join([*scoring.legend(new, run, model, review), meaning])))
    show_findings(new.claims, [each for each in found if not each.answers], key="new")
    if chart := differences(new, run):
        card.show(chart)


def _show_worklist(new: NewClaims, result: pd.DataFrame) -> None:
    listed = scoring.first_to_open(new, result, LISTED_CLAIMS)
    amounts = (scoring.PREDICTION, scoring.LOW, scoring.HIGH)
    formats = {
        name: st.column_config.NumberColumn(format="%,.2f")
        if name in amounts
        else st.column_config.NumberColumn(format="percent", step=0.001)
        for name in result.select_dtypes(float)
    }
    st.dataframe(
        listed.round(dict.fromkeys(set(formats) - set(amounts), 3)),
        hide_index=True,
        height=grid_height(len(listed), 320),
        column_config=formats,
        placeholder="",
    )


def show_repeat(run: Run) -> None:
    save, repeat = st.columns(2, gap="large")
    with save:
        recent.show_switch()
    with repeat:
        sources_project.show_repeat(steps.need_table())


def show_keep(run: Run) -> None:
    show_repeat(run)
    with st.expander("For data scientists: the fitted pipeline"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            model = model_in_use(run)
            st.download_button(
                "Export with joblib",
                lambda: predictions.pipeline_file(run, model),
                f"{model}.joblib",
                on_click="ignore",
                icon=":material/download:",
            )
        st.code(f'joblib.load("{model}.joblib").predict(claims)  # claims is a DataFrame')
        st.caption(
            "It needs these versions of claimdash and scikit-learn, and may hold values from the claims."
        )
