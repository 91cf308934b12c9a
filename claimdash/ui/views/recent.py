"""Coming back: this browser's recent projects, and the switch that keeps their claims."""

import streamlit as st

from claimdash.project.journal import Entry, Journal
from claimdash.reading import Upload
from claimdash.ui import workspace
from claimdash.ui.views import sources
from claimdash.ui.widgets.text import plain
from claimdash.wording import counted, day, listing


def show_recent() -> None:
    space = workspace.current()
    entries = space.journal.recent() if space.journal else []
    entries = [each for each in entries if not space.project or each.outline.id != space.project.id]
    if not (space.journal and entries):
        return
    st.subheader("Go on with your work" if space.project is None else "Other recent projects", anchor=False)
    with st.container(border=True, gap="xsmall"):
        for entry in entries:
            _show_entry(space.journal, entry)


def _show_entry(journal: Journal, entry: Entry) -> None:
    outline, space = entry.outline, workspace.current()
    studies = [each for each in outline.set_ups if not each.past]
    held = [
        counted(len(each), noun)
        for each, noun in ((studies, "set-up"), (outline.report.added, "added chart"))
        if each
    ]
    about = ", ".join(
        [
            f"{day(entry.changed)} {entry.changed:%H:%M}",
            *held,
            *(["with its claims"] if entry.has_claims else []),
        ]
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(outline.name)}** · {plain(about)}", width="stretch")
        pressed = st.button("Continue", f"continue-{outline.id}")
        st.button(
            "Delete", f"delete-{outline.id}", type="tertiary", on_click=journal.delete, args=(outline.id,)
        )
    if pressed and entry.has_claims:
        sources.attempt(lambda: space.train_waiting(journal.open(entry)))
    elif pressed:
        st.session_state["continuing"] = outline.id

    def replay(uploads: list[Upload]) -> None:
        space.train_waiting(outline.continued(uploads))
        del st.session_state["continuing"]

    if st.session_state.get("continuing") == outline.id:
        names = listing([each.name for each in (*outline.files, *filter(None, [outline.joined]))])
        label = (
            f"Your choices were kept, but no claims. Drop in **{plain(names)}**, or this month's in "
            "its place."
        )
        sources.receive(label, "continue", replay)


def show_switch() -> None:
    space = workspace.current()
    if (journal := space.journal) is None:
        st.caption("This browser refuses cookies, so nothing is kept unless you save it.")
        return
    wanted = st.toggle("Keep the claims too, in my folder on this computer", journal.keeps_claims)
    if wanted != journal.keeps_claims:
        sources.attempt(space.keep_claims, wanted)
    st.caption(
        "Your projects are kept whole, so Continue is one click. Turning this off deletes their claims."
        if wanted
        else "Your choices are always kept, without any claims. After a restart, Continue asks for the files."
    )
