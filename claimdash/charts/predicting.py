"""How new claims differ from the training file."""

from claimdash.modelling.run import Run
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart
from claimdash.predicting import drift
from claimdash.predicting.scoring import NewClaims
from claimdash.table import worded
from claimdash.wording import listing

MOST_BARS = 12


@worded
def differences(new: NewClaims, run: Run) -> Chart | None:
    """None where the new claims are too few to compare."""
    found, moved = drift.shifts(new, run), drift.shifted(new, run)
    if found.empty:
        return None
    title = (
        f"The new claims differ in {listing(moved, 3)}"
        if moved
        else "The new claims look like the training file"
    )
    caption = (
        f"{new.claims.caption}, against {run.table.name}. Each bar is the share of new claims that would "
        "have to change to match the old mix, beyond chance. "
        f"The largest change in {found['Input'][0]} is {found['Largest change'][0]}."
    )
    shown = found.head(MOST_BARS)
    colours = {name: theme.ACCENT if name in moved else theme.MAIN for name in shown["Input"]}
    figure = draw.bars(shown, "Input", "Difference", format="share", horizontal=True, colours=colours)
    return Chart(f"drift:{new.claims.name}", title, caption, found, figure, {"Difference": "share"})
