"""The dashboard. Start it with `claimdash`, or with `streamlit run app.py`."""

import streamlit as st

from claimdash.ui.server import launch as server
from claimdash.ui.widgets import frame, steps


def main() -> None:
    # No icons: the browser would fetch a page's icon from the web, to show in its tab.
    pages = {step: st.Page(step.script, title=step.title) for step in steps.STEPS}
    page = st.navigation(list(pages.values()), position="top")
    with frame.around(next(step for step in pages if pages[step] is page)):
        page.run()


app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=frame.show_error,
)
