// Time by source line, beside the source.

const KEYWORDS =
  "auto|bool|break|case|class|const|constexpr|continue|do|else|extern|float|for|half|if|inline|int|namespace|private|" +
  "public|return|sizeof|static|struct|switch|template|typename|using|void|while|u?int\\d+_t|__\\w+__";
const TOKENS = new RegExp(`(//.*|/\\*.*?\\*/)|("(?:\\\\.|[^"\\\\])*"|\\b\\d[\\w.]*)|(^\\s*#\\s*\\w+|\\b(?:${KEYWORDS})\\b)`, "g");

function highlighted(text) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(TOKENS)) {
    const kind = match[1] ? "comment" : match[2] ? "literal" : "keyword";
    parts.push(text.slice(done, match.index), el(`span.${kind}`, {}, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

function describeLine(line) {
  const pipes = Object.entries(line.pipes).map(([pipe, time]) => [pipeName(pipe), ` ${duration(time)}`]);
  const moved = line.bytes > 0 && say("{size} to or from global memory", { size: size(line.bytes) });
  const copies = line.copies > 0 && counted("{count} copy, L2 hit rate {rate}", "{count} copies, L2 hit rate {rate}", line.copies, { rate: percent(line.l2_hit_rate) });
  return [`${placeName(line)}: ${line.calls.join(", ")}`, ...pipes, moved, copies];
}

function listingRows(launch, file) {
  const figures = new Map(launch.lines.filter((line) => line.file === file).map((line) => [line.line, line]));
  const longest = largest(launch.lines.map((line) => line.time_us));
  const rows = [];
  let previous = 0;
  for (const [number, text] of sources.get(file)) {
    if (number > previous + 1) rows.push(el("tr", {}, el("td", { colspan: 5 }), el("td.muted", {}, "⋯")));
    previous = number;
    const line = figures.get(number);
    const cells = [
      el("td.number", {}, line?.time_us > 0 && duration(line.time_us)),
      el("td", {}, line?.time_us > 0 && meter(Object.entries(line.pipes), longest)),
      el("td.number.muted", {}, line?.wait_us > 0 && duration(line.wait_us)),
      el("td.number.muted", {}, line && amount(line.count)),
      el("td.number.muted", {}, number),
      el("td.code", {}, highlighted(text)),
    ];
    rows.push(el("tr", { "data-line": number, ...(line && { tip: () => describeLine(line) }) }, cells));
    for (const advice of launch.advice.filter(({ location }) => location.file === file && location.line === number)) {
      const remark = say("{id}, {gain}× predicted: {message}", { id: advice.id, gain: advice.gain.toFixed(2), message: advice.message });
      rows.push(el("tr", {}, el("td.remark", { colspan: 6 }, el("div", {}, remark))));
    }
  }
  return rows;
}

function sourceView(launch) {
  const body = el("tbody");
  const headings = [say("Busy"), "", say("Waits"), say("Count"), say("Line")].map((text) => el("th.number", {}, text));
  const files = el("select", { "aria-label": say("File"), onchange: () => open(files.value) });
  files.append(...[...sources.keys()].map((file) => el("option", { value: file }, file)));
  const listing = el("div.scroll.listing", {}, el("table", {}, el("thead", {}, el("tr", {}, headings, el("th", {}, files))), body));

  function open(file) {
    files.value = file;
    body.replaceChildren(...listingRows(launch, file));
  }

  function reveal({ file, line }) {
    if (files.value !== file || !body.firstChild) open(file);
    body.querySelector(".picked")?.classList.remove("picked");
    const row = body.querySelector(`[data-line="${line}"]`);
    row.classList.add("picked");
    listing.scrollTop = row.offsetTop - listing.clientHeight / 3;
  }

  const busy = launch.lines.filter((line) => line.time_us > 0);
  const rows = busy.map((line) => [[swatch(mainPipe(line.pipes)), shortLink(line)], duration(line.time_us)]);
  const first = launch.lines.find((line) => sources.get(line.file)?.has(line.line));
  const beside = first ? listing : el("p.muted", {}, say("The profile does not hold this launch's source."));
  const content = el("div.source", {}, table([say("Longest lines"), ">" + say("Busy")], rows), beside);
  const view = panel("source", say("Time by source line"), say("Means over the cores"), content);
  view.addEventListener("reveal", ({ detail }) => {
    content.lastChild.replaceWith(listing);
    reveal(detail);
    view.scrollIntoView({ block: "nearest" });
  });
  // A row has no position until it is in the page.
  if (first) queueMicrotask(() => reveal(first));
  return view;
}
