// The headline figures, the advice, and the tables of launches, pipes and regions.

function card(title, value, remark, isLow = false) {
  const parts = [el("div.muted", {}, title), el("div.value", {}, value), el("div.muted.remark", {}, remark)];
  return el(`div.panel.card${isLow ? ".low" : ""}`, {}, parts);
}

function figuresView(launch) {
  const remarks = {
    dma_efficiency: "of what copies can reach",
    vector_utilization: "of the time is busy",
    cube_utilization: "of the time is busy",
    l2_hit_rate: `${size(launch.memory_bytes)} pass L2`,
    balance: `over ${plural(launch.core_count, "core")}`,
  };
  const shares = Object.entries(profile.words.figures).map(([figure, title]) => {
    const remark = launch.low[figure] ? `low: below ${profile.floors[figure] * 100}%` : remarks[figure];
    return launch[figure] !== null && card(title, percent(launch[figure]), remark, launch.low[figure]);
  });
  const busy = percent((launch.pipes[launch.bound] ?? 0) / launch.time_us);
  return el(
    "section.cards",
    { id: "summary" },
    card("Predicted total time", duration(launch.time_us), `start-up is ${duration(launch.start_up_us)}`),
    card("Limiting pipe", launch.bound, `${profile.words.pipes[launch.bound]}, ${busy} busy`),
    shares,
  );
}

function tilingView(launch) {
  const items = launch.tiling.map(([name, value]) => el("span", {}, muted(`${name} `), value));
  return items.length > 0 && panel("tiling", "Tiling", "As the tiling function chose it", el("div.row.wide", {}, items));
}

function adviceItem(advice, timeNow, where) {
  const gain = el("div", {}, el("div.gain", {}, `${advice.gain.toFixed(2)}×`), el("small.muted", {}, "predicted gain"));
  const head = el("div.row.wide", {}, el("span.tag", {}, advice.id), placeLink(advice.location), quote(advice.location), where);
  const evidence = `${advice.evidence} Predicted: ${duration(timeNow)} → ${duration(advice.time_us)}.`;
  return el("div.advice", {}, gain, el("div", {}, head, el("p", {}, advice.message), el("p.muted", {}, evidence)));
}

function adviceView(launch) {
  const items = launch.advice.map((advice) => adviceItem(advice, launch.time_us));
  const remark = items.length > 1 && "Each gain is for that change alone.";
  return panel("advice", "Advice", remark, items.length ? items : el("p.muted", {}, "No advice for this launch."));
}

function otherAdviceView() {
  const items = profile.other_advice.map(({ advice, time_us, kernel, number }) =>
    adviceItem(advice, time_us, muted(`in ${kernel}, launch ${number}`)),
  );
  return items.length > 0 && panel("other-advice", "Advice for launches that are left out", null, items);
}

function launchesView(choose) {
  const rows = profile.launches.map((launch, index) => [
    action(launch.kernel, () => choose(index)),
    launch.numbers,
    amount(launch.blocks),
    duration(launch.time_us),
    duration(launch.time_us * launch.count),
    meter([[launch.bound, launch.time_us * launch.count]], profile.time_us),
    pipeName(launch.bound),
    launch.advice.map((advice) => advice.id).join(", "),
  ]);
  const headings = ["Kernel", "Launches", ">Blocks", ">Each", ">In all", "*Share", "Limit", "Advice"];
  const totals = profile.kernels.map(({ name, count, time_us }) => [
    name,
    amount(count),
    duration(time_us / count),
    duration(time_us),
    meter([["accent", time_us]], profile.time_us),
  ]);
  const kernels = table(["Kernel", ">Launches", ">Mean", ">In all", "*Share"], totals);
  const byKernel = el("details", {}, el("summary", {}, "Totals by kernel"), kernels);
  return panel("launches", "Launches", "Those that are alike share a row. Choose one.", table(headings, rows), byKernel);
}

function pipesView(launch) {
  const rows = PIPES.filter((pipe) => pipe in launch.pipes).map((pipe) => [
    pipeName(pipe),
    muted(profile.words.pipes[pipe]),
    duration(launch.pipes[pipe]),
    percent(launch.pipes[pipe] / launch.time_us),
    meter([[pipe, launch.pipes[pipe]]], launch.time_us),
  ]);
  return panel("pipes", "Pipes", "A mean over the cores", table(["Pipe", "Role", ">Busy", ">Share", "*"], rows));
}

function regionsView(launch) {
  if (!launch.regions.length) {
    const hint = "Name parts of the kernel with ASC_PROF_START(name) and ASC_PROF_END(name), from asc_profiling_annotate.h.";
    return panel("regions", "Regions", null, el("p.muted", {}, hint));
  }
  const longest = largest(launch.regions.map((region) => region.time_us));
  const rows = launch.regions.map((region) => [
    el("span", { style: { paddingLeft: `${Math.min(region.depth, 12) * 14}px` } }, region.name),
    duration(region.time_us),
    duration(region.self_us),
    amount(region.count),
    meter(Object.entries(region.pipes), longest),
    shortLink(region.location),
  ]);
  const remark = "Busy time of the instructions issued inside, on any pipe";
  return panel("regions", "Regions", remark, table(["Region", ">Busy", ">Self", ">Count", "*By pipe", "At"], rows));
}
