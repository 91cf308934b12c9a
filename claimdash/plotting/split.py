"""Cutting a figure that is too tall for a slide or a page, so that it need not shrink past reading."""

import math

from claimdash.plotting.draw_parts import Json

AXIS_HEIGHT = 100


def split(figure: Json, tallest: int) -> list[Json]:
    """Pieces of a finished figure, on the same scales: by its tiers of panels, or else by its rows."""
    layout = figure["layout"]
    if layout["height"] <= tallest:
        return [figure]
    if layout.get("meta", {}).get("tiers", 1) > 1:
        return _by_tiers(figure, tallest)
    rows = len(layout.get("yaxis", {}).get("categoryarray", ()))
    if rows < 2 or "yaxis2" in layout:
        return [figure]
    row_height = (layout["height"] - AXIS_HEIGHT) / rows
    each = _evenly(rows, (tallest - AXIS_HEIGHT) // row_height)
    pieces = []
    for start in range(0, rows, each):
        end = min(start + each, rows)
        window = {"yaxis": layout["yaxis"] | {"range": [end - 0.5, start - 0.5]}}
        window["height"] = round(AXIS_HEIGHT + row_height * (end - start))
        pieces.append(figure | {"layout": layout | window})
    return pieces


def _evenly(count: int, most: float) -> int:
    return math.ceil(count / math.ceil(count / max(most, 1)))


def _by_tiers(figure: Json, tallest: int) -> list[Json]:
    layout = figure["layout"]
    tiers, abreast = layout["meta"]["tiers"], layout["meta"]["abreast"]
    above, below = layout["margin"]["t"], layout["margin"]["b"]
    tier_height = (layout["height"] - above) / tiers
    each = _evenly(tiers, tallest // tier_height)
    pieces = []
    for start in range(0, tiers, each):
        panels = slice(start * abreast, (start + each) * abreast)
        height = tier_height * min(each, tiers - start)
        # A panel's place is a share of the plot's height, counted from the bottom.
        stretch = (layout["height"] - above - below) / (height - below)
        lift = 1 - stretch + start * tier_height / (height - below)
        piece = {name: part for name, part in layout.items() if not name.startswith(("xaxis", "yaxis"))}
        for trace in figure["data"][panels]:
            across, down = (f"{axis}axis{trace[f'{axis}axis'][1:]}" for axis in "xy")
            domain = [min(1, max(0, edge * stretch + lift)) for edge in layout[down]["domain"]]
            piece |= {across: layout[across], down: layout[down] | {"domain": domain}}
        piece["annotations"] = [
            name | {"y": name["y"] * stretch + lift} for name in layout["annotations"][panels]
        ]
        pieces.append({"data": figure["data"][panels], "layout": piece | {"height": round(height + above)}})
    return pieces
