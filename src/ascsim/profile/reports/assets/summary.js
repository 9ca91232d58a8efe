// The headline figures, the advice, and the tables of launches, pipes and regions.

function card(title, value, remark, isLow = false) {
  const parts = [el("div.muted", {}, title), el("div.value", {}, value), el("div.muted.remark", {}, remark)];
  return el(`div.panel.card${isLow ? ".low" : ""}`, {}, parts);
}

function figuresView(launch) {
  const remarks = {
    dma_efficiency: say("of what copies can reach"),
    vector_utilization: say("of the time is busy"),
    cube_utilization: say("of the time is busy"),
    l2_hit_rate: say("{size} pass L2", { size: size(launch.memory_bytes) }),
    balance: counted("over {count} core", "over {count} cores", launch.core_count),
  };
  const shares = Object.entries(profile.words.figures).map(([figure, title]) => {
    const remark = launch.low[figure] ? say("low: below {floor}%", { floor: profile.floors[figure] * 100 }) : remarks[figure];
    return launch[figure] !== null && card(title, percent(launch[figure]), remark, launch.low[figure]);
  });
  const likely = launch.range_us && say("likely {least} to {most}", { least: duration(launch.range_us[0]), most: duration(launch.range_us[1]) });
  const busy = percent((launch.pipes[launch.bound] ?? 0) / launch.time_us);
  return el(
    "section.cards",
    { id: "summary" },
    card(say("Predicted total time"), duration(launch.time_us), [likely && el("div", {}, likely), say("start-up is {time}", { time: duration(launch.start_up_us) })]),
    launch.best_us && card(say("Over the best possible"), `${(launch.time_us / launch.best_us).toFixed(2)}×`, say("which is {best}", { best: launch.best_time })),
    card(say("Limiting pipe"), launch.bound, say("{role}, {busy} busy", { role: profile.words.pipes[launch.bound], busy })),
    shares,
  );
}

function tilingView(launch) {
  const items = launch.tiling.map(([name, value]) => el("span", {}, muted(`${name} `), value));
  return items.length > 0 && panel("tiling", say("Tiling"), say("As the tiling function chose it"), el("div.row.wide", {}, items));
}

// All of `same` name one line.
function adviceItem(same, timeNow, where) {
  const [first] = same;
  const gain = el("div", {}, el("div.gain", {}, `${first.gain.toFixed(2)}×`), el("small.muted", {}, say("predicted gain")));
  const tags = same.map((advice) => el("span.tag", {}, advice.id));
  const head = el("div.row.wide", {}, tags, placeLink(first.location), quote(first.location), where);
  const texts = same.map(({ message, evidence, time_us }) => [
    el("p", {}, message),
    el("p.muted", {}, say("{evidence} Predicted: {now} → {after}.", { evidence, now: duration(timeNow), after: duration(time_us) })),
  ]);
  return el("div.advice", {}, gain, el("div", {}, head, texts));
}

function adviceView(launch) {
  const places = [...new Set(launch.advice.map((advice) => placeName(advice.location)))];
  const items = places.map((place) => adviceItem(launch.advice.filter((advice) => placeName(advice.location) === place), launch.time_us));
  return items.length > 0 && panel("advice", say("Advice"), launch.advice.length > 1 && say("Each gain is for that change alone."), items);
}

function tilesView(launch) {
  if (!launch.copies.length) return null;
  const advice = launch.advice.find((each) => each.id === "small-tiles");
  const facts = launch.tile_sizes.map(([label, value]) => el("span", {}, muted(`${label} `), el("strong", {}, value)));
  const gain = advice && el("span", {}, muted(say("Predicted time:"), " "), `${duration(launch.time_us)} → ${duration(advice.time_us)}`);
  let verdict = el("div.row.wide", {}, facts, gain, advice && placeLink(advice.location));
  if (!advice) verdict = el("p", {}, whyNoTileAdvice(launch));
  const rows = launch.copies.map((each) => [shortLink(each), each.way, size(each.bytes), amount(each.count), quote(each)]);
  const copies = rows.length > 0 && table([say("At"), say("Way"), ">" + say("Tile"), ">" + say("Copies"), say("Code")], rows);
  const use = launch.memory.map((memory) => `${memory.name}: ${memoryUse(memory)}`).join(" · ");
  return panel("tiles", say("Tile Size Recommendation"), use, verdict, copies);
}

function whyNoTileAdvice(launch) {
  if (!launch.timelines.length) return say("The profile has advice only for a kernel's first launches, and this is a later one.");
  if (launch.cores.every((core) => core.kind === "cube")) return say("Tile sizes are recommended only for vector cores.");
  return say("Keep the tile size: no larger tile that fits is predicted to be much faster.");
}

function otherAdviceView() {
  const items = profile.other_advice.map(({ advice, time_us, kernel, number }) =>
    adviceItem([advice], time_us, muted(say("in {kernel}, launch {number}", { kernel, number }))),
  );
  return items.length > 0 && panel("other-advice", say("Advice for launches that are left out"), null, items);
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
  const headings = [say("Kernel"), say("Launches"), ">" + say("Blocks"), ">" + say("Each"), ">" + say("In all"), "*" + say("Share"), say("Limit"), say("Advice")];
  const totals = profile.kernels.map(({ name, count, time_us }) => [
    name,
    amount(count),
    duration(time_us / count),
    duration(time_us),
    meter([["accent", time_us]], profile.time_us),
  ]);
  const kernels = table([say("Kernel"), ">" + say("Launches"), ">" + say("Mean"), ">" + say("In all"), "*" + say("Share")], totals);
  const byKernel = el("details", {}, el("summary", {}, say("Totals by kernel")), kernels);
  return panel("launches", say("Launches"), say("Those that are alike share a row. Choose one."), table(headings, rows), byKernel);
}

function pipesView(launch) {
  const rows = PIPES.filter((pipe) => pipe in launch.pipes).map((pipe) => [
    pipeName(pipe),
    muted(profile.words.pipes[pipe]),
    duration(launch.pipes[pipe]),
    percent(launch.pipes[pipe] / launch.time_us),
    meter([[pipe, launch.pipes[pipe]]], launch.time_us),
  ]);
  return panel("pipes", say("Pipes"), say("A mean over the cores"), table([say("Pipe"), say("Role"), ">" + say("Busy"), ">" + say("Share"), "*"], rows));
}

function regionsView(launch) {
  if (!launch.regions.length) return null;
  const longest = largest(launch.regions.map((region) => region.time_us));
  const rows = launch.regions.map((region) => [
    el("span", { style: { paddingLeft: `${Math.min(region.depth, 12) * 14}px` } }, region.name),
    duration(region.time_us),
    duration(region.self_us),
    amount(region.count),
    meter(Object.entries(region.pipes), longest),
    shortLink(region.location),
  ]);
  const remark = say("Busy time of the instructions issued inside, on any pipe");
  return panel("regions", say("Regions"), remark, table([say("Region"), ">" + say("Busy"), ">" + say("Self"), ">" + say("Count"), "*" + say("By pipe"), say("At")], rows));
}
