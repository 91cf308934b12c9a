"""Charts as PNG files for Word and PowerPoint, drawn by the user's own Chrome, Edge or Chromium."""

import asyncio
import base64
import os
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import kaleido
from choreographer import errors
from choreographer.browsers.chromium import Chromium
from plotly.io.json import to_json_plotly

from claimdash.errors import ClaimdashError
from claimdash.export.document import Document, Progress
from claimdash.plotting import theme
from claimdash.plotting.chart import Chart
from claimdash.plotting.split import split

SECONDS_A_STEP = 60
FAULTS = (OSError, RuntimeError, errors.DevtoolsProtocolError)
OTHER_FORMATS = "HTML and Excel reports work without it."


class OfflineChromium(Chromium):
    """Left to itself, the browser calls its maker's hosts when it starts."""

    def get_cli(self) -> Sequence[str]:
        return [
            *super().get_cli(),
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]


def find_browser() -> str:
    path = Chromium.find_browser(skip_local=bool(os.environ.get("BROWSER_PATH")))
    if not path or not Path(path).is_file():
        raise ClaimdashError(
            "Word and PowerPoint reports need Chrome, Edge or Chromium to draw their charts, and none was "
            f"found. Install one, or set BROWSER_PATH to its program. {OTHER_FORMATS}"
        )
    return path


def draw(
    document: Document, tallest: int, size: Callable[[int], tuple[int, int]], progress: Progress
) -> dict[Chart, list[bytes]]:
    """Each figure in pieces of up to `tallest` pixels. `size` gives a piece's size from its height."""
    charts = document.figures
    pictures: dict[Chart, list[bytes]] = {chart: [] for chart in charts}
    if not charts:
        return pictures
    with _open_page() as evaluate:
        for done, chart in enumerate(charts):
            progress((done + 2) / (len(charts) + 3))
            for figure in split(theme.finish(chart, document.style), tallest):
                width, height = size(figure["layout"]["height"])
                width = max(width, figure["layout"].get("meta", {}).get("least_width", 0))
                options = to_json_plotly({"format": "png", "width": width, "height": height, "scale": 2})
                url = evaluate(f"Plotly.toImage({to_json_plotly(figure)}, {options})")
                pictures[chart].append(base64.b64decode(url.partition(",")[2]))
    return pictures


@contextmanager
def _open_page() -> Iterator[Callable[[str], str]]:
    """Runs scripts in Kaleido's page. Its own `calc_fig` would reload Plotly for every chart."""

    async def start() -> None:
        browsers.append(
            kaleido.Kaleido(path=path, mathjax=False, browser_cls=OfflineChromium, enable_extensions=False)
        )
        await browsers[0].open()

    def wait(step: Coroutine[Any, Any, Any]) -> Any:
        # On a thread of its own, because a notebook's thread already runs an event loop.
        return thread.submit(runner.run, asyncio.wait_for(step, SECONDS_A_STEP)).result()

    def evaluate(script: str) -> str:
        command = {"expression": script, "awaitPromise": True, "returnByValue": True}
        answer = wait(browsers[0].get_tab().send_command("Runtime.evaluate", command))
        value = answer.get("result", {}).get("result", {}).get("value")
        if not isinstance(value, str):
            raise RuntimeError(f"No picture came back: {answer}")
        return value

    path, runner = find_browser(), asyncio.Runner()
    browsers: list[Any] = []
    with ThreadPoolExecutor(1) as thread:
        try:
            wait(start())
            yield evaluate
        except FAULTS as error:
            raise ClaimdashError(
                f"The browser that draws the charts ({path}) failed, or gave no answer in {SECONDS_A_STEP} "
                f"seconds. Try again. {OTHER_FORMATS}"
            ) from error
        finally:
            for browser in browsers:
                with suppress(*FAULTS):
                    wait(browser.close())
            thread.submit(runner.close).result()
