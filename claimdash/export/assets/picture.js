// A chart as a picture that stands alone: on white, with its title, caption and house style.
// Widths are in pixels, and `shape` is the least height as a share of the width.
const PICTURE_SIZES = {
  Page: { width: 940, title: 20, shape: 0 },
  "Half page": { width: 620, title: 18, shape: 0 },
  Slide: { width: 1120, title: 26, shape: 9 / 16 },
};
const PICTURE_FONT = 'Calibri, Carlito, "Segoe UI", Arial, sans-serif'; // A picture can't use the page's fonts.

function breakLines(text, font, width) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = font;
  const fits = (line) => pen.measureText(line.trimEnd()).width <= width;
  const lines = [""];
  for (const word of text.match(/\S+\s*/g) ?? []) {
    for (const piece of fits(word) ? [word] : [...word]) {
      if (!fits(lines.at(-1) + piece)) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines;
}

function svgElement(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

async function pictureAsSvg(card, title, sizeName) {
  const { width, title: titleSize, shape } = PICTURE_SIZES[sizeName];
  const edge = 20;
  const logoWidth = card.logo ? 120 : 0;
  const heading = breakLines(title, `bold ${titleSize}px ${PICTURE_FONT}`, width - 2 * edge - logoWidth);
  const credit = [card.source, card.organisation].filter(Boolean).join("  ·  ");
  const caption = breakLines(credit, `13px ${PICTURE_FONT}`, width - 2 * edge);
  const top = Math.round(edge + Math.max(heading.length * titleSize * 1.25, card.logo ? 40 : 0) + 4);
  const bottom = caption.length * 17 + edge;
  const figure = structuredClone(card.figure);
  figure.layout.font = { family: PICTURE_FONT };
  // Labels are laid out for Calibri on a page. A narrower picture or a wider font gets a larger drawing, scaled down.
  const [sample] = breakLines("a claim of the usual kind", `14px ${PICTURE_FONT}`, 145).slice(1);
  const least = Math.max(figure.layout.meta?.least_width ?? 0, 780) * (sample ? 1.15 : 1);
  const scale = Math.min(1, (width - edge) / least);
  const plotHeight = Math.round(Math.max(figure.layout.height * scale, width * shape - top - bottom));
  const height = top + plotHeight + bottom;

  const size = { width: Math.round((width - edge) / scale), height: Math.round(plotHeight / scale) };
  const url = await Plotly.toImage(figure, { format: "svg", ...size });
  const markup = decodeURIComponent(url.slice(url.indexOf(",") + 1));
  const plot = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const text = (lines, start, step, style) =>
    lines.map((line, place) =>
      svgElement("text", { x: edge, y: start + place * step, "font-family": PICTURE_FONT, ...style }, line),
    );
  const picture = svgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svgElement("rect", { width, height, fill: "#ffffff" }),
    svgElement("g", { transform: `translate(${edge / 2} ${top}) scale(${scale})` }, plot),
    ...text(heading, edge + titleSize * 0.85, titleSize * 1.25, {
      "font-size": titleSize, "font-weight": "bold", fill: "#1c2430",
    }),
    ...text(caption, top + plotHeight + 15, 17, { "font-size": 13, fill: "#525c6b" }),
  );
  if (card.logo) {
    const box = { x: width - edge - 108, y: edge - 4, width: 108, height: 40, preserveAspectRatio: "xMaxYMin" };
    picture.append(svgElement("image", { ...box, href: `data:image/png;base64,${card.logo}` }));
  }
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

async function pictureAsPng(card, title, sizeName) {
  const image = new Image();
  image.src = URL.createObjectURL(await pictureAsSvg(card, title, sizeName));
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), {
    width: 2 * image.width, height: 2 * image.height,
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}
