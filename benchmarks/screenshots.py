"""Makes the manual's pictures from the synthetic samples."""

from pathlib import Path

from tests.browser import driving

FOLDER = driving.ROOT / "docs" / "pictures"


def save(visitor: driving.Visitor, name: str, height: int) -> None:
    visitor.page.set_viewport_size({"width": 1366, "height": height})
    visitor.page.mouse.move(0, 0)
    visitor.settle().page.screenshot(path=Path(FOLDER, f"{name}.png"))


if __name__ == "__main__":
    with driving.Server() as server, driving.chromium() as browser:
        visitor = driving.Visitor(browser, server).open().click("Motor claims")
        save(visitor, "data", 700)
        save(visitor.go("train"), "train", 760)
        save(visitor.train(), "compare", 1115)
        visitor = driving.Visitor(browser, server).open().click("Month-end pack")
        save(visitor.go("overview"), "overview", 800)
        save(visitor.click("Forecast the open claims").until_page("predict"), "forecast", 800)
        visitor = driving.Visitor(browser, server, dark=True).open().click("Suspected fraud")
        visitor.go("train").train().go("predict").page.get_by_role("tab", name="Decide").click()
        save(visitor, "worklist", 655)
