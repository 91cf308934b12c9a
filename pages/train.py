import streamlit as st

from claimdash.book.roles import likely_target, possible_targets
from claimdash.comparing.method import published_words
from claimdash.comparing.outlook import outlook
from claimdash.errors import ClaimdashError
from claimdash.modelling.planning import plan_of, plan_study
from claimdash.ui import workspace
from claimdash.ui.views import train_choices, train_inputs, training
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.widgets.text import plain

table, space = steps.need_table(), workspace.current()
if space.training:
    training.watch()
    st.stop()
training.show_ending()
if not possible_targets(table):
    raise ClaimdashError(
        "No column can be predicted. Add one with an outcome, such as a status or an amount."
    )

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    target = workspace.keep(
        st.selectbox,
        "Predict",
        possible_targets(table),
        key="target",
        default=likely_target(table),
        width=280,
    )
    choices = train_choices.form(table, target)
    published = space.settings.get("published", False)
    if published:
        choices |= {"published": True}
    else:
        choices |= train_choices.validation(table, target) | train_choices.moment(table, target)
summary = st.container()
choices |= train_choices.mature_periods(table, target)
usual = plan_study(table, target, keep=[name for name in table.columns() if name != target], **choices)
choices |= train_choices.amounts(table, usual)

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("Models", anchor=False)
    workspace.keep(
        st.toggle, "As published", key="published", default=False, help="The recipe of Alamir et al. (2021)."
    )
if published:
    st.markdown(f"{published_words(usual)} Ten folds, with the paid and reserve figures among the inputs.")
else:
    choices |= train_choices.models(table, usual)
inputs = st.container()
if not published:
    with st.expander("More settings"):
        choices |= train_choices.expert(table, usual, choices["models"])
choices |= train_inputs.chosen(target)
choices["keep"] = [*choices["keep"], *[target] * choices.pop("counts_odd", False)]

with summary:
    plan = plan_study(table, target, **choices)
with inputs:
    train_inputs.show(table, plan)
with summary:
    if not plan.inputs:
        st.info(
            plain(
                f"No column is left to predict {target} from. Join a file that says more about these claims "
            )
            + "on the Data page, or bring a column back below."
        )
        st.stop()
    sentences, findings = outlook(table, plan)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(sentences[0])}**  \n{plain(' '.join(sentences[1:]))}", width="stretch")
        if "moment" in choices and st.button(
            "Try both moments", help="On the day it comes in, and at a review."
        ):
            both = [plan_of(table, plan.study.changed(moment=each)) for each in ("review", "arrival")]
            training.start(both, "Set-ups")
            st.rerun()
        st.button(
            "Train", type="primary", icon=":material/play_arrow:", on_click=training.start, args=([plan],)
        )
    show_findings(table, findings)
if space.runs:
    steps.next_step("compare")
