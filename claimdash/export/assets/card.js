// Draws a chart's card: title, figure or table, caption and buttons. Needs Plotly and picture.js.
// Text from a file only ever goes in as text nodes.
function cardElement(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// `page` has the title and heading level and, in the dashboard, `added` and the handlers that tell the server.
function drawCard(root, json, page) {
  const state = (root.cardState ??= { drawing: Promise.resolve() });
  state.page = page;
  // The same chart can gain a button, as when a provisional result becomes final.
  const offers = [page.onAdd, page.onPick, page.onTitle].map(Boolean).join();
  if (state.json !== json || state.offers !== offers) {
    removeCard(root);
    Object.assign(state, { json, offers, card: JSON.parse(json), look: null });
    state.title = cardElement(page.heading, { className: "card-title" });
    state.body = state.card.figure ? plotBody(state) : tableBody(state);
    const words = [state.card.caption, state.card.table?.note].filter(Boolean).join(" ");
    const caption = cardElement("p", { className: "card-caption" }, words);
    root.replaceChildren(state.title, state.body, caption, cardTools(state));
  }
  root.className = page.onPick ? "card card-clickable" : "card";
  state.title.textContent = page.title;
  if (state.card.figure) state.body.setAttribute("aria-label", `Chart: ${page.title}`);
  state.add?.setAttribute("aria-pressed", page.added);
  state.add?.replaceChildren(page.added ? "✓ In the report" : "Add to report");
  state.actions.replaceChildren(...(page.actions ?? []).map((label) => cardButton(label, "", () => page.onAction(label))));
  if (state.card.figure) drawPlot(state);
}

function cardButton(label, title, onclick) {
  return cardElement("button", { type: "button", title, onclick }, label);
}

function removeCard(root) {
  const state = root.cardState;
  state?.watcher?.disconnect();
  if (!state?.card?.figure) return;
  const { body } = state;
  state.json = null;
  state.drawing = state.drawing.then(() => Plotly.purge(body));
}

function plotBody(state) {
  const body = cardElement("div", { className: "card-plot", role: "img" });
  body.style.height = `${state.card.figure.layout.height}px`;
  state.watcher = new ResizeObserver(() => drawPlot(state));
  state.watcher.observe(body);
  return body;
}

// Plotly fails if a plot is drawn again or purged while it is still being drawn, so these take turns.
function drawPlot(state) {
  state.drawing = state.drawing.then(() => drawPlotNow(state)).catch(reportError);
}

async function drawPlotNow(state) {
  const { body, card } = state;
  // What is in view comes first.
  if (body.getBoundingClientRect().top > innerHeight) await new Promise((later) => setTimeout(later, 60));
  const color = getComputedStyle(body).color;
  const look = `${body.clientWidth} ${color}`;
  if (!card.figure || !body.clientWidth || look === state.look) return;
  state.look = look;
  const { data, layout } = structuredClone(card.figure);
  const clear = "rgba(0,0,0,0)";
  Object.assign(layout, { width: body.clientWidth, font: { color }, paper_bgcolor: clear, plot_bgcolor: clear });
  layout.hoverlabel = { bgcolor: "#ffffff", font: { color: "#1c2430" }, namelength: -1 };
  await Plotly.newPlot(body, data, layout, { displayModeBar: false, showSendToCloud: false, showTips: false });
  body.on?.("plotly_click", ({ points: [point] }) => {
    if (Number.isInteger(point.customdata)) state.page.onPick?.(point.customdata);
  });
}

function tableBody(state) {
  const { header, rows, numeric, strong } = state.card.table;
  const totals = new Set(strong);
  const cell = (name) => (text, place) =>
    cardElement(name, { className: numeric[place] ? "numeric" : text.length <= 12 ? "short" : "" }, text);
  const lines = rows.map((row, position) => {
    const line = cardElement("tr", { className: totals.has(position) ? "strong" : "" }, ...row.map(cell("td")));
    if (!state.page.onPick) return line;
    line.tabIndex = 0;
    line.onclick = ({ target }) => {
      lines.forEach((other) => (other.ariaCurrent = other === line ? "true" : null));
      state.page.onPick(position, target.cellIndex);
    };
    line.onkeydown = (event) => event.key === "Enter" && line.click();
    return line;
  });
  const head = cardElement("thead", {}, cardElement("tr", {}, ...header.map(cell("th"))));
  const table = cardElement("table", {}, head, cardElement("tbody", {}, ...lines));
  return cardElement("div", { className: rows.length === 1 && numeric.every(Boolean) ? "card-table card-figures" : "card-table", tabIndex: 0 }, table);
}

function cardTools(state) {
  const { card } = state;
  const status = cardElement("span", { className: "card-status", role: "status" });
  const sizes = Object.keys(PICTURE_SIZES).map((name) => new Option(`${name} size`, name));
  const size = cardElement("select", { ariaLabel: "Size of the picture" }, ...sizes);
  const picture = (make) => make(card, state.title.textContent, size.value);
  const save = (blob, ending) => {
    const href = URL.createObjectURL(blob);
    const name = (state.title.textContent.match(/[\p{L}\p{N}]+/gu) ?? ["chart"]).join("-").slice(0, 60);
    cardElement("a", { href, download: `${name}.${ending}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  const copy = async () => {
    try {
      const content = card.figure ? { "image/png": picture(pictureAsPng) } : tableForClipboard(state);
      await navigator.clipboard.write([new ClipboardItem(content)]);
      status.textContent = "Copied";
    } catch {
      status.textContent = `This browser won't copy here. Use More, then ${card.figure ? "PNG" : "Numbers"}.`;
    }
    setTimeout(() => (status.textContent = ""), 5000);
  };
  const numbers = () => new Blob([Uint8Array.from(atob(card.csv), (letter) => letter.charCodeAt(0))]);
  const more = [cardButton("Numbers", "Save the numbers, to open in Excel", () => save(numbers(), "csv"))];
  if (card.figure) {
    more.push(
      cardButton("PNG", "Save a sharp picture", async () => save(await picture(pictureAsPng), "png")),
      cardButton("SVG", "Save a drawing that scales", async () => save(await picture(pictureAsSvg), "svg")),
      size,
    );
  }
  if (state.page.onTitle) more.push(cardButton("Reword", "Change the title", () => reword(state)));
  const others = cardElement("span", { className: "card-more", hidden: true }, ...more);
  const opener = cardButton("More", "Save it, or change its title", () => {
    others.hidden = !others.hidden;
    opener.ariaExpanded = !others.hidden;
  });
  opener.ariaExpanded = false;
  state.add = state.page.onAdd && cardButton("", "", () => state.page.onAdd(!state.page.added));
  state.actions = cardElement("span", {});
  const first = cardButton("Copy", "Copy, to paste into Word or an e-mail", copy);
  return cardElement("div", { className: "card-tools" }, first, opener, others, status, state.actions, state.add ?? "");
}

function tableForClipboard(state) {
  const { header, rows, numeric, note } = state.card.table;
  // A spreadsheet would run pasted text that starts like a formula.
  const safe = (text, isNumber) => (!isNumber && /^\s*[=+@-]./s.test(text) ? `'${text}` : text);
  const lines = [header.map((text) => safe(text)), ...rows.map((row) => row.map((text, at) => safe(text, numeric[at])))];
  const table = state.body.firstChild.cloneNode(true);
  table.style.borderCollapse = "collapse";
  for (const cell of table.querySelectorAll("th, td")) {
    const isNumber = cell.className === "numeric";
    const look = `border:1px solid #d9dee7;padding:3px 8px;text-align:${isNumber ? "right" : "left"}`;
    cell.setAttribute("style", isNumber && cell.tagName === "TD" ? look : `${look};mso-number-format:"\\@"`);
  }
  const title = cardElement("p", {}, cardElement("b", {}, state.title.textContent));
  const whole = cardElement("div", {}, title, table, cardElement("p", {}, `${state.card.source} ${note}`));
  const plain = lines.map((line) => line.map((text) => text.replace(/[\t\r\n]/g, " ")).join("\t")).join("\n");
  return {
    "text/html": new Blob([whole.outerHTML], { type: "text/html" }),
    "text/plain": new Blob([plain], { type: "text/plain" }),
  };
}

function reword(state) {
  const { title } = state;
  if (!title.isConnected) return;
  const box = cardElement("input", { className: "card-title", value: title.textContent, maxLength: 200 });
  box.ariaLabel = "Title. Leave it empty for the original";
  box.onkeydown = (event) => {
    if (event.key === "Escape") box.value = title.textContent;
    if (event.key === "Enter" || event.key === "Escape") box.blur();
  };
  box.onblur = () => {
    box.onblur = null;
    box.replaceWith(title);
    if (box.value === title.textContent) return;
    title.textContent = box.value.trim() || title.textContent;
    state.page.onTitle(box.value.trim());
  };
  title.replaceWith(box);
  box.focus();
  box.select();
}
