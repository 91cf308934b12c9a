// Joins a card (export/assets/card.js) to Streamlit.
function load(name, properties) {
  return new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement(name), properties, { onload, onerror })),
  );
}

export default function ({ data, parentElement, setTriggerValue }) {
  window.cardsLoaded ??= Promise.all([
    load("link", { rel: "stylesheet", href: "assets/card.css" }),
    ...["plotly.min.js", "picture.js", "card.js"].map((name) => load("script", { src: `assets/${name}` })),
  ]);
  if (!data) return;
  const root = parentElement.querySelector("[data-card]");
  const tell = (name) => (value, column) => setTriggerValue(name, { value, column });
  root.dataset.card = data.key;
  window.cardsLoaded.then(() =>
    drawCard(root, data.card, {
      heading: "h2",
      title: data.title,
      added: data.added,
      onTitle: tell("title"),
      onAdd: data.addable ? tell("add") : undefined,
      actions: data.actions,
      onAction: tell("action"),
      onPick: data.clickable ? tell("pick") : undefined,
    }),
  );
  return () => window.removeCard?.(root);
}
