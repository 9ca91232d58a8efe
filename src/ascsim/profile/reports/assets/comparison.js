// Two profiles side by side.

const hasBoth = (pair) => pair.baseline !== null && pair.current !== null;
const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(1)}`;

function change(value, unit, isBetter) {
  return Math.abs(value) < 0.05 ? muted(say("same")) : el(isBetter ? "span.good" : "span.bad", {}, signed(value) + unit);
}

const meters = (pair, colour, whole) => [meter([["baseline", pair.baseline]], whole), meter([[colour, pair.current]], whole)];

function timeRow(name, pair, colour, whole) {
  const growth = hasBoth(pair) && pair.baseline > 0 ? 100 * (pair.current / pair.baseline - 1) : null;
  const cell = growth !== null && change(growth, "%", growth < 0);
  return [name, duration(pair.baseline), duration(pair.current), cell, meters(pair, colour, whole)];
}

// A unit that is less busy may only have less to do, so a change of utilisation is neither good nor bad.
function shareRow(figure, pair) {
  const points = 100 * (pair.current - pair.baseline);
  const isNeutral = figure.endsWith("utilization");
  const cell = hasBoth(pair) && (isNeutral ? signed(points) + say(" points") : change(points, say(" points"), points > 0));
  return [profile.words.figures[figure], percent(pair.baseline), percent(pair.current), cell, meters(pair, "accent", 1)];
}

function kernelComparison(kernel, index) {
  const sides = (first, rows) => rows.length > 0 && table([first, ">" + say("Baseline"), ">" + say("Current"), ">" + say("Change"), "*"], rows);
  const whole = Math.max(kernel.time_us.baseline, kernel.time_us.current);
  const figures = [
    timeRow(say("Predicted time of a launch"), kernel.time_us, "accent", whole),
    [say("Launches"), amount(kernel.launches.baseline ?? 0), amount(kernel.launches.current ?? 0), "", ""],
    [say("Limiting pipe"), kernel.bound.baseline ?? "–", kernel.bound.current ?? "–", "", ""],
    ...Object.entries(kernel.figures).map(([figure, pair]) => shareRow(figure, pair)),
    ...Object.entries(kernel.pipes).map(([pipe, pair]) => timeRow([pipeName(pipe), say(" busy")], pair, pipe, whole)),
  ];
  const timeRows = (rows, name, colour) => {
    const longest = largest(rows.flatMap((row) => [row.time_us.baseline, row.time_us.current]));
    return rows.map((row) => timeRow(name(row), row.time_us, colour, longest));
  };
  const code = ({ name, location }) => {
    const text = name.length > 34 ? `${name.slice(0, 33)}…` : name;
    return el("code", { title: `${placeName(location.current ?? location.baseline)}: ${name}` }, text);
  };
  const parts = el(
    "div.stack",
    {},
    sides(say("Region"), timeRows(kernel.regions, (row) => row.name, "region")),
    sides(say("Line"), timeRows(kernel.lines.slice(0, kernel.regions.length ? 5 : 10), code, "accent")),
  );
  const advice = (title, list) => list.length > 0 && el("p.row", {}, title, list.map((each) => el("span.tag", {}, each.id)));
  const { baseline, current } = kernel.kernel;
  const side = baseline === null ? say("only in the current profile") : current === null ? say("only in the baseline") : "";
  const remark = side || (baseline !== current && say("against {kernel}", { kernel: baseline }));
  return el(
    "details",
    index < 3 && !side ? { open: "" } : {},
    el("summary", {}, el("strong", {}, current ?? baseline), remark && ` (${remark})`),
    el("div.columns", {}, sides(say("Figure"), figures), parts),
    advice(say("Advice that no longer applies:"), kernel.advice_gone),
    advice(say("New advice:"), kernel.advice_new),
  );
}

function comparisonView({ program, chip, launches, time_us, speedup, verdict, notes, kernels }) {
  const side = (title, key) =>
    card(title, duration(time_us[key]), counted("{program} on {chip}, {count} launch", "{program} on {chip}, {count} launches", launches[key], { program: program[key], chip: chip[key] }));
  const ratio = card(say("Predicted speed-up"), speedup === null ? "–" : `${speedup.toFixed(2)}×`, say("the baseline's time over the current"));
  const cards = el("div.cards", {}, side(say("Baseline (grey bars)"), "baseline"), side(say("Current"), "current"), ratio);
  return panel("comparison", say("Comparison"), [verdict, ...notes].join(" "), cards, kernels.map(kernelComparison));
}
