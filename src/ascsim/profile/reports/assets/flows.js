// The memories, and the bytes that pass between them.

// The centre of each memory's box. Data goes from left to right, and comes back to global memory.
const PLACES_WITH_CUBE = { gm: [70, 150], l1: [360, 90], ub: [360, 250], l0a: [650, 25], l0b: [650, 90], bias: [650, 155], fixpipe: [650, 215], l0c: [900, 150] };
const PLACES_WITHOUT = { gm: [70, 50], ub: [420, 50] };
const [BOX_WIDTH, BOX_HEIGHT, THICKEST_FLOW] = [76, 32, 9];

function flowArrow([from, to, bytes], places, most, timeUs) {
  const [[x1, y1], [x2, y2]] = [places[from], places[to]];
  // The two directions between a pair of memories lie side by side.
  const side = Math.sign(x2 - x1);
  const lift = side ? -8 * side : (Math.sign(y2 - y1) * BOX_HEIGHT) / 2;
  const shift = side ? (side * BOX_WIDTH) / 2 : 8 * Math.sign(y2 - y1);
  const start = [x1 + shift, y1 + lift];
  const end = side ? [x2 - shift - 9 * side, y2 + lift] : [x2 + shift, y2 - 1.6 * lift];
  // One that skips a column goes round the others.
  const detour = Math.abs(x2 - x1) < 400 ? 0 : Math.min(y1, y2) < 100 ? -260 : from === "l0c" && to === "ub" ? 130 : 360;
  const bend = [(start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + detour];
  // Arrows fan out from their source, so a label has more room nearer the other end.
  const along = detour ? 0.5 : side > 0 ? 0.62 : 0.38;
  const [x, y] = [0, 1].map((axis) => start[axis] + along * (end[axis] - start[axis]) + (axis * detour) / 2);
  const slope = side ? (Math.atan((end[1] - start[1]) / (end[0] - start[0])) * 180) / Math.PI : 0;
  const style = { stroke: colourOf(to === "gm" ? "mte3" : from === "gm" ? "mte2" : "mte1"), fill: "none", strokeWidth: 1.5 + (THICKEST_FLOW * bytes) / most };
  const label = side ? { x, y: y + (side > 0 ? -9 : 17), "text-anchor": "middle" } : { x: x + 12 * Math.sign(shift), y, "text-anchor": shift > 0 ? "start" : "end" };
  return {
    y,
    path: svg("path", { d: `M${start} Q${bend} ${end}`, style, "marker-end": "url(#arrow)" }),
    text: svg("text", { ...label, transform: `rotate(${slope} ${x} ${y})` }, `${size(bytes)} · ${amount(bytes / timeUs / 1000)} GB/s`),
  };
}

function flowsView(launch) {
  const flows = launch.flows.filter(([from, to]) => from !== to && Object.hasOwn(PLACES_WITH_CUBE, from) && Object.hasOwn(PLACES_WITH_CUBE, to));
  if (!flows.length) return null;
  const most = largest(flows.map(([, , bytes]) => bytes));
  const used = [...new Set(flows.flatMap(([from, to]) => [from, to]))];
  // The cube itself moves nothing: it makes L0C from L0A and L0B.
  const places = used.every((memory) => memory in PLACES_WITHOUT) ? PLACES_WITHOUT : PLACES_WITH_CUBE;
  const arrows = flows.map((flow) => flowArrow(flow, places, most, launch.time_us));
  const products = ["l0a", "l0b"].filter((memory) => used.includes(memory) && used.includes("l0c")).map((memory) => {
    const [[x1, y1], [x2, y2]] = [places[memory], places.l0c];
    return svg("line", { x1, y1, x2, y2, style: { stroke: colourOf("cube"), strokeDasharray: "4 4" } });
  });
  const boxes = used.map((memory) => {
    const [x, y] = places[memory];
    const box = { x: x - BOX_WIDTH / 2, y: y - BOX_HEIGHT / 2, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 5, class: "store" };
    return [svg("rect", box), svg("text", { x, y: y + 4, "text-anchor": "middle", class: "store" }, memory.toUpperCase())];
  });
  const head = { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 14, markerHeight: 16, refX: 4, refY: 8, orient: "auto" };
  const arrow = svg("marker", head, svg("path", { d: "M0,0 L13,8 L0,16 z", style: { fill: colourOf("muted") } }));
  const [xs, ys] = [0, 1].map((axis) => used.map((memory) => places[memory][axis]));
  const [top, bottom] = [Math.min(...ys, ...arrows.map(({ y }) => y)) - 30, largest([...ys, ...arrows.map(({ y }) => y)]) + 30];
  const width = largest(xs) + 70;
  const picture = { viewBox: `0 ${top} ${width} ${bottom - top}`, role: "img", style: { maxWidth: `${1.1 * width}px`, margin: "auto" } };
  const drawn = svg("svg", picture, arrow, products, arrows.map(({ path }) => path), boxes, arrows.map(({ text }) => text));
  return panel("flows", say("Flow of data"), say("All the cores together. {size} pass L2 to or from the chip's memory.", { size: size(launch.memory_bytes) }), drawn);
}
