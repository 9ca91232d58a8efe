// Figures as words, and the elements that every view is made of. Text only ever enters the page as text nodes.

const profile = JSON.parse(document.getElementById("profile").textContent);
const PIPES = Object.keys(profile.words.pipes);
const CAUSES = Object.keys(profile.words.waits);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const amount = (count) => count.toLocaleString("en", { maximumFractionDigits: 1 });
const percent = (share) => (share === null || !Number.isFinite(share) ? "–" : `${(share * 100).toFixed(1)}%`);
// Every text goes through one of these two, with a plain string that `python scripts/translations.py` can find.
const inLanguage = (text, key = text) => (Object.hasOwn(profile.translations, key) ? profile.translations[key] : text);
const withFacts = (text, facts) => text.replace(/\{(\w+)\}/g, (_, name) => facts[name]);
const say = (text, facts = {}) => withFacts(inLanguage(text), facts);
const counted = (one, many, count, facts = {}) => withFacts(inLanguage(count === 1 ? one : many, one), { count: amount(count), ...facts });
const placeName = ({ file, line }) => (line ? `${file}:${line}` : file);
const colourOf = (name) => `var(--${name})`;
const mainPipe = (pipes) => Object.keys(pipes).sort((a, b) => pipes[b] - pipes[a])[0] ?? "scalar";

function duration(us) {
  if (us === null) return "–";
  if (us >= 1e7) return `${(us / 1e6).toFixed(2)} s`;
  if (us >= 1e4) return `${(us / 1e3).toFixed(2)} ms`;
  return us > 0 && us < 0.1 ? `${(us * 1e3).toFixed(1)} ns` : `${us.toFixed(2)} µs`;
}

function size(bytes) {
  const power = clamp(Math.floor(Math.log2(bytes || 1) / 10), 0, 3);
  return `${amount(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

// The smallest of 1, 2, 5, 10, 20 and so on that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

function fill(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name === "tip") tooltip.attach(node, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

// `tag` may name classes, as in "div.card.low". Children that are null or false are skipped.
function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, properties, children);
}

// The parser supplies SVG's namespace, so that the page holds no address at all.
const SVG = new DOMParser().parseFromString("<svg></svg>", "text/html").querySelector("svg").namespaceURI;
const svg = (tag, properties = {}, ...children) => fill(document.createElementNS(SVG, tag), properties, children);

const tooltip = {
  node: el("div", { id: "tooltip", role: "tooltip", hidden: "" }),
  show(event, lines) {
    this.node.replaceChildren(...lines.filter(Boolean).map((line) => el("div", {}, line)));
    this.node.hidden = false;
    const { width, height } = this.node.getBoundingClientRect();
    const fitsBelow = event.clientY + 18 + height < innerHeight;
    this.node.style.left = `${Math.max(4, Math.min(event.clientX + 14, innerWidth - width - 20))}px`;
    this.node.style.top = `${fitsBelow ? event.clientY + 18 : Math.max(4, event.clientY - height - 10)}px`;
  },
  hide() {
    this.node.hidden = true;
  },
  attach(node, lines) {
    node.addEventListener("pointermove", (event) => this.show(event, lines()));
    node.addEventListener("pointerleave", () => this.hide());
  },
};

const muted = (...children) => el("span.muted", {}, children);
const swatch = (name) => el("span.swatch", { style: { background: colourOf(name) } });
const pipeName = (pipe) => el("span", {}, swatch(pipe), pipe);

// `parts` are [colour's name, value] pairs, drawn end to end against `whole`.
function meter(parts, whole) {
  const part = ([name, value]) =>
    el("span", { style: { width: `${clamp((100 * value) / whole || 0, 0, 100)}%`, background: colourOf(name) } });
  return el("div.meter", {}, parts.map(part));
}

// A heading that starts with ">" is of numbers, and "*" is of meters.
function table(headings, rows) {
  const kinds = headings.map((heading) => ({ ">": ".number", "*": ".fill" })[heading[0]] ?? "");
  const head = headings.map((heading, at) => el(`th${kinds[at]}`, { scope: "col" }, heading.replace(/^[>*]/, "")));
  const body = rows.map((row) => el("tr", {}, row.map((cell, at) => el(`td${kinds[at]}`, {}, cell))));
  return el("div.scroll", {}, el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body)));
}

function panel(id, title, remark, ...children) {
  const header = el("header.row.wide", {}, el("h2", {}, title), remark && muted(remark));
  return el("section.panel", { id }, header, children);
}

function action(label, act, properties = {}) {
  const onclick = (event) => {
    event.preventDefault();
    act();
  };
  return el("a", { href: "#", onclick, ...properties }, label);
}

const sources = new Map(profile.sources.map(({ file, lines }) => [file, new Map(lines)]));
const sourceOf = ({ file, line }) => sources.get(file)?.get(line)?.trim() ?? "";
const quote = (place) => sourceOf(place) && el("code", {}, sourceOf(place));

// A place that leads to its line in the source view.
function placeLink(place, label = placeName(place)) {
  if (!sources.get(place.file)?.has(place.line)) return el("span.mono", {}, label);
  const reveal = () => document.getElementById("source").dispatchEvent(new CustomEvent("reveal", { detail: place }));
  return action(label, reveal, { class: "mono", title: placeName(place) });
}

const shortLink = (place) => placeLink(place, placeName({ ...place, file: place.file.split("/").pop() }));

const leftOut = (cuts) =>
  cuts.length > 0 && el("p.notice.left-out", {}, say("To keep this page small, it leaves out {cuts}.", { cuts: cuts.join(say("; ")) }));
