// The balance between cores, the map of on-chip memory, and the roofline.

const CHART = { width: 640, height: 280, left: 62, right: 628, top: 12, bottom: 244 };
const MEMORY_ROW = 26;
const BUFFER_COLOURS = ["mte2", "vector", "mte3", "cube", "mte1", "fixpipe"];

const chart = (label, ...children) =>
  svg("svg", { viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img", "aria-label": label }, children);
const caption = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
const rule = (y, text) => [
  svg("line", { class: "grid", x1: CHART.left, x2: CHART.right, y1: y, y2: y }),
  caption(CHART.left - 6, y + 4, "end", text),
];
const legend = (entries) => el("div.row.wide.muted", {}, entries.map(([colour, text]) => el("span", {}, swatch(colour), text)));

function balanceView(launch) {
  const { cores } = launch;
  const longest = largest(cores.map((core) => core.time_us)) || 1;
  const y = (time) => CHART.bottom - (clamp(time, 0, longest) / longest) * (CHART.bottom - CHART.top);
  const step = roundStep(longest / 6);
  const rules = Array.from({ length: Math.floor(longest / step) + 1 }, (_, at) => rule(y(at * step), duration(at * step)));
  const pitch = (CHART.right - CHART.left) / cores.length;
  const width = Math.min(pitch * 0.8, 56);
  const columns = cores.map((core, at) => {
    const [middle, pipe] = [CHART.left + (at + 0.5) * pitch, mainPipe(core.pipes)];
    const bar = (time, colour, opacity) =>
      svg("rect", { x: middle - width / 2, y: y(time), width, height: CHART.bottom - y(time), fill: colourOf(colour), opacity });
    const tip = () => [
      say("{core}, block {block}: {time}", { core: core.name, block: core.block, time: duration(core.time_us) }),
      say("starts at {time}", { time: duration(core.start_us) }),
      ...Object.entries(core.pipes).map(([each, time]) => [pipeName(each), ` ${duration(time)}`]),
    ];
    const name = at % Math.ceil(cores.length / 12) === 0 && caption(middle, CHART.bottom + 16, "middle", core.name);
    return svg("g", { tip }, bar(core.time_us, "baseline", 0.6), bar(core.pipes[pipe] ?? 0, pipe, 1), name);
  });
  const busiest = [...new Set(cores.map((core) => mainPipe(core.pipes)))].map((pipe) => [pipe, say("its busiest pipe, {pipe}", { pipe })]);
  const pipes = PIPES.filter((pipe) => pipe in launch.pipes);
  const rows = cores.map((core) => [core.name, duration(core.time_us), ...pipes.map((pipe) => duration(core.pipes[pipe] ?? null))]);
  const figures = table([say("Core"), ">" + say("Time"), ...pipes.map((pipe) => `>${pipe}`)], rows);
  return panel(
    "cores",
    say("Balance between cores"),
    say("The mean core takes {share} of the longest one's time", { share: percent(launch.balance) }),
    chart(say("Each core's predicted time"), rules, columns),
    legend([["baseline", say("a core's time")], ...busiest]),
    el("details", {}, el("summary", {}, say("As a table")), figures),
  );
}

function kindName({ position, kind }) {
  const names = { queue: say("queue"), buffer: say("buffer"), static: say("static"), array: say("array"), pool: say("pool") };
  return `${position} ${Object.hasOwn(names, kind) ? names[kind] : kind}`;
}

const memoryUse = (memory) =>
  say("{used} of {size} ({share})", { used: size(memory.used), size: size(memory.size), share: percent(memory.used / memory.size) });

// Blocks that share addresses, as pools and their buffers do, go on different rows.
function memoryDrawing(memory, colours, whole) {
  const rows = [];
  const boxes = memory.blocks.map((block) => {
    const isClear = (other) => other.offset >= block.offset + block.bytes || block.offset >= other.offset + other.bytes;
    const free = rows.findIndex((row) => row.every(isClear));
    const row = free >= 0 ? free : rows.push([]) - 1;
    rows[row].push(block);
    const [left, width] = [block.offset, block.bytes].map((bytes) => `${(100 * bytes) / whole}%`);
    const style = { left, width, top: `${row * MEMORY_ROW}px`, background: colourOf(colours.get(block)) };
    const tip = () => [block.name, say("{kind}, {size} at offset {offset}", { kind: kindName(block), size: size(block.bytes), offset: block.offset })];
    return el("div", { style, tip }, block.bytes / whole > 0.012 * block.name.length && block.name);
  });
  return el("div.memory", { style: { height: `${Math.min(rows.length, 12) * MEMORY_ROW + 2}px` } }, boxes);
}

function memorySection(memory) {
  const groups = new Map();
  for (const block of memory.blocks) {
    const key = JSON.stringify([block.name, block.kind, block.bytes, block.location]);
    groups.set(key, [...(groups.get(key) ?? []), block]);
  }
  const colours = new Map();
  const rows = [...groups.values()].map((blocks, at) => {
    const [{ name, kind, bytes, offset, location }] = blocks;
    const colour = kind === "pool" ? "scalar" : BUFFER_COLOURS[at % BUFFER_COLOURS.length];
    for (const block of blocks) colours.set(block, colour);
    const sizes = `${blocks.length} × ${size(bytes)}`;
    return [[swatch(colour), name], kindName(blocks[0]), sizes, amount(offset), location && shortLink(location)];
  });
  const use = " " + memoryUse(memory);
  const list = table([say("Buffer"), say("Kind"), ">" + say("Size"), ">" + say("Offset"), say("Set up at")], rows);
  const whole = memoryDrawing(memory, colours, Math.max(memory.size, memory.used, 1));
  const isSmall = memory.used > 0 && memory.used < memory.size / 2;
  const enlarged = isSmall && [el("p.muted", {}, say("The part in use, enlarged:")), memoryDrawing(memory, colours, memory.used)];
  return [el("h3", {}, memory.name, muted(use)), whole, enlarged, list];
}

function memoryView(launch) {
  const none = el("p.muted", {}, say("The profile holds no on-chip buffer for this launch."));
  return panel("memory", say("On-chip memory"), say("One core's buffers"), launch.memory.length ? launch.memory.map(memorySection) : none);
}

// Rates are GFLOP/s, and bandwidths GB/s.
const rateName = (rate) => (rate >= 1000 ? `${+(rate / 1000).toPrecision(3)} T` : `${+rate.toPrecision(3)} G`);

function rooflineChart(points) {
  const { memory_gbps: memory, l2_gbps: l2 } = profile.machine;
  const decades = (values) => {
    const logs = values.map((value) => clamp(Math.log10(value), -9, 12));
    return [Math.floor(Math.min(...logs) - 0.3), Math.ceil(Math.max(...logs) + 0.2)];
  };
  const [x0, x1] = decades(points.flatMap((point) => [point.intensity, point.peak_rate / memory, point.peak_rate / l2]));
  const [y0, y1] = decades(points.flatMap((point) => [point.rate, point.peak_rate]));
  const x = (value) => CHART.left + clamp((Math.log10(value) - x0) / (x1 - x0), 0, 1) * (CHART.right - CHART.left);
  const y = (value) => CHART.bottom - clamp((Math.log10(value) - y0) / (y1 - y0), 0, 1) * (CHART.bottom - CHART.top);
  const grid = [];
  for (let power = y0; power <= y1; power++) grid.push(rule(y(10 ** power), rateName(10 ** power)));
  for (let power = x0; power <= x1; power++) {
    const at = x(10 ** power);
    grid.push(svg("line", { class: "grid", x1: at, x2: at, y1: CHART.top, y2: CHART.bottom }));
    grid.push(caption(at, CHART.bottom + 15, power === x1 ? "end" : "middle", `${+(10 ** power).toPrecision(1)}`));
  }
  const roof = ({ unit, peak_rate: peak }, bandwidth, dashes) => {
    const start = Math.max(10 ** x0, 10 ** y0 / bandwidth);
    const corners = `${x(start)},${y(start * bandwidth)} ${x(peak / bandwidth)},${y(peak)} ${CHART.right},${y(peak)}`;
    return svg("polyline", { points: corners, fill: "none", stroke: colourOf(unit), "stroke-width": 1.5, "stroke-dasharray": dashes });
  };
  const marks = points.map((point) => {
    const tip = () => [
      profile.words.pipes[point.unit],
      say("{rate}FLOP/s at {intensity} FLOP/B", { rate: rateName(point.rate), intensity: +point.intensity.toPrecision(3) }),
    ];
    return [
      roof(point, memory, "none"),
      roof(point, l2, "4 4"),
      caption(CHART.right - 4, y(point.peak_rate) - 5, "end", say("{unit} peak, {rate}FLOP/s", { unit: point.unit, rate: rateName(point.peak_rate) })),
      svg("circle", { cx: x(point.intensity), cy: y(point.rate), r: 6, fill: colourOf(point.unit), stroke: colourOf("panel"), tip }),
    ];
  });
  const axis = caption((CHART.left + CHART.right) / 2, CHART.height - 4, "middle", say("operations for each byte of global memory"));
  return chart(say("The roofline"), grid, marks, axis);
}

function rooflineView(launch) {
  const { memory_gbps: memory, l2_gbps: l2 } = profile.machine;
  const points = launch.roofline
    .filter((each) => [each.operations, each.bytes, each.rate, each.peak_rate, memory, l2].every((value) => value > 0))
    .map((each) => ({ ...each, intensity: each.operations / each.bytes }));
  if (!points.length) {
    return panel("roofline", say("Roofline"), null, el("p.muted", {}, say("It needs a unit that both computes and moves global memory.")));
  }
  const rows = points.map(({ unit, intensity, rate, peak_rate }) => [
    pipeName(unit),
    `${+intensity.toPrecision(3)} FLOP/B`,
    `${rateName(rate)}FLOP/s`,
    percent(rate / Math.min(peak_rate, intensity * memory)),
    intensity * memory < peak_rate ? say("memory") : say("compute"),
  ]);
  const remark = say("The whole chip. Solid: memory, {memory} GB/s. Dashed: L2, {l2} GB/s", { memory: amount(memory), l2: amount(l2) });
  const figures = table([say("Unit"), ">" + say("Intensity"), ">" + say("Predicted rate"), ">" + say("Of the solid roof"), say("Roof")], rows);
  return panel("roofline", say("Roofline"), remark, rooflineChart(points), figures);
}
