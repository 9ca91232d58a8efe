// Puts the page together.

const SECTIONS = {
  comparison: say("Comparison"),
  launches: say("Launches"),
  summary: say("Summary"),
  tiling: say("Tiling"),
  advice: say("Advice"),
  tiles: say("Tile size"),
  pipeline: say("Timeline"),
  flows: say("Flow"),
  regions: say("Regions"),
  source: say("Source"),
  cores: say("Cores"),
  roofline: say("Roofline"),
  memory: say("Memory"),
};

function launchViews(launch) {
  const [pipeline, waits] = pipelineViews(launch);
  const facts = [
    launch.numbers,
    counted("{count} block", "{count} blocks", launch.blocks),
    counted("{count} instruction", "{count} instructions", launch.instructions),
  ];
  return [
    el("div.row.wide", {}, el("h2", { id: "kernel" }, launch.kernel), muted(facts.join(" · "))),
    launch.notes.map((note) => el("p.notice", {}, note)),
    leftOut(launch.left_out),
    figuresView(launch),
    tilingView(launch),
    adviceView(launch),
    tilesView(launch),
    pipeline,
    flowsView(launch),
    el("div.columns.uneven", {}, pipesView(launch), waits),
    regionsView(launch),
    sourceView(launch),
    el("div.columns", {}, balanceView(launch), rooflineView(launch)),
    memoryView(launch),
  ];
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  document.getElementById("pipeline")?.dispatchEvent(new Event("theme"));
}

function start() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.addEventListener("change", () => setTheme(preference.matches));
  setTheme(preference.matches);

  const details = el("div.stack");
  const launches = profile.count > 1 && launchesView(choose);
  function choose(index) {
    tooltip.hide();
    details.replaceChildren();
    fill(details, {}, launchViews(profile.launches[index]));
    const rows = launches ? [...launches.querySelector("tbody").rows] : [];
    rows.forEach((row, at) => row.classList.toggle("picked", at === index));
  }

  const total = [profile.chip, counted("{count} launch", "{count} launches", profile.count), duration(profile.time_us)].join(" · ");
  const title = el("div.row.wide", {}, el("h1", {}, profile.program), muted(total), el("span.tag", {}, say("predicted")));
  const main = el(
    "main.stack",
    {},
    el("div", {}, title, el(profile.machine.calibration === "none" ? "p.notice" : "p.muted", {}, profile.machine.note)),
    profile.warning && el("p.notice", {}, profile.warning),
    !profile.count && el("p.notice", {}, say("The program launched no kernel.")),
    leftOut(profile.left_out),
    profile.comparison && comparisonView(profile.comparison),
    launches,
    details,
    otherAdviceView(),
  );
  const nav = el("nav");
  const onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
  const theme = el("button", { onclick }, say("Light / dark"));
  document.body.append(el("header", {}, el("strong", {}, "ascsim"), nav, theme), main, tooltip.node);

  const times = profile.launches.map((launch) => launch.time_us * launch.count);
  if (times.length) choose(Math.max(0, times.indexOf(largest(times))));
  const present = Object.entries(SECTIONS).filter(([id]) => document.getElementById(id));
  nav.append(...present.map(([id, name]) => el("a", { href: `#${id}` }, name)));
}

start();
