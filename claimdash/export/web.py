"""The report as one HTML file that works offline."""

from html import escape

from claimdash.export import cards
from claimdash.export.cells import cells
from claimdash.export.document import Block, Document
from claimdash.plotting.chart import Chart

POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
DRAW = """
for (const root of document.querySelectorAll("[data-card]")) {
  const title = root.querySelector("h3").textContent;
  drawCard(root, root.querySelector("script").textContent, { heading: "h3", title });
}"""


def write(document: Document) -> bytes:
    style = document.style
    logo = f'<img alt="Logo" src="data:image/png;base64,{style.logo}">' if style.logo else ""
    links = "".join(f'<a href="#{section.key}">{escape(section.title)}</a>' for section in document.sections)
    scripts = (["plotly.min.js"] if any(chart.figure for chart in document.charts) else []) + [
        "picture.js",
        "card.js",
    ]
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(document.title)}</title>",
        f"<style>:root {{ --main: {style.colour}; --heading: {style.text_colour} }}",
        f"{_asset('card.css')}{_asset('report.css')}</style></head><body>",
        f"<header><div><h1>{escape(document.title)}</h1><p>{escape(document.subtitle)}</p></div>{logo}</header>",
        f"<nav>{links}</nav><main>",
    ]
    for section in document.sections:
        lines.append(f'<section><h2 id="{section.key}">{escape(section.title)}</h2>')
        lines += [f'<p class="headline">{escape(section.headline)}</p>'] if section.headline else []
        lines += [*(_block(block, document) for block in section.blocks), "</section>"]
    lines += ["</main>", *(f"<script>{_asset(name)}</script>" for name in scripts)]
    lines.append(f"<script>{DRAW}</script></body></html>")
    return "\n".join(lines).encode(errors="replace")


def _asset(name: str) -> str:
    return cards.ASSETS[name].read_text(encoding="utf-8")


def _block(block: Block, document: Document) -> str:
    if not isinstance(block, Chart):
        return f"<p><b>{escape(block.start)}</b>{escape(block.text)}</p>"
    # Mail and phone previews run no scripts. They still get the finding and its numbers.
    data = cards.card(block, document.style, document.captions[block]).replace("<", "\\u003c")
    return (
        f'<div data-card="{escape(block.key)}"><h3>{escape(document.title_of(block))}</h3>'
        f"<noscript>{_table(block)}<p>{escape(document.captions[block])}</p></noscript>"
        f'<script type="application/json">{data}</script></div>'
    )


def _table(chart: Chart) -> str:
    table = cells(chart, 60)
    head = "".join(f"<th>{escape(text)}</th>" for text in table.header)
    rows = "".join(f"<tr>{''.join(f'<td>{escape(text)}</td>' for text in row)}</tr>" for row in table.rows)
    return f'<div class="card-table"><table><tr>{head}</tr>{rows}</table></div>{table.note}'
