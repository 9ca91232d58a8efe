// The memories, and the bytes that pass between them.

// The centre of each memory's box. Data goes from left to right, and comes back to global memory.
const MEMORY_PLACES = { gm: [70, 130], ub: [330, 215], l1: [330, 85], l0a: [590, 35], l0b: [590, 100], bias: [590, 165], fixpipe: [590, 230], l0c: [850, 130] };
const [BOX_WIDTH, BOX_HEIGHT, THICKEST_FLOW] = [76, 32, 9];

function flowArrow([from, to, bytes], most, timeUs) {
  const [[x1, y1], [x2, y2]] = [MEMORY_PLACES[from], MEMORY_PLACES[to]];
  // The two directions between a pair of memories lie side by side.
  const side = x1 === x2 ? 0 : Math.sign(x2 - x1);
  const lift = side ? -8 * side : (Math.sign(y2 - y1) * BOX_HEIGHT) / 2;
  const shift = side ? (side * BOX_WIDTH) / 2 : 8 * Math.sign(y2 - y1);
  const start = [x1 + shift, y1 + lift];
  const end = side ? [x2 - shift - 9 * side, y2 + lift] : [x2 + shift, y2 - 1.6 * lift];
  const isLong = Math.abs(x2 - x1) > 400;
  const bend = [(start[0] + end[0]) / 2, isLong ? 400 : (start[1] + end[1]) / 2];
  const middle = [bend[0], (start[1] + 2 * bend[1] + end[1]) / 4];
  const style = { stroke: colourOf(to === "gm" ? "mte3" : from === "gm" ? "mte2" : "mte1"), fill: "none", strokeWidth: 1.5 + (THICKEST_FLOW * bytes) / most };
  return [
    svg("path", { d: `M${start} Q${bend} ${end}`, style, "marker-end": "url(#arrow)" }),
    svg("text", { x: middle[0], y: middle[1] + (side > 0 ? -16 : 24), "text-anchor": side ? "middle" : "start" }, `${size(bytes)} · ${amount(bytes / timeUs / 1000)} GB/s`),
  ];
}

function flowsView(launch) {
  const flows = launch.flows.filter(([from, to]) => from !== to && Object.hasOwn(MEMORY_PLACES, from) && Object.hasOwn(MEMORY_PLACES, to));
  if (!flows.length) return null;
  const most = largest(flows.map(([, , bytes]) => bytes));
  const used = [...new Set(flows.flatMap(([from, to]) => [from, to]))];
  const boxes = used.map((memory) => {
    const [x, y] = MEMORY_PLACES[memory];
    const box = { x: x - BOX_WIDTH / 2, y: y - BOX_HEIGHT / 2, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 5, class: "store" };
    return [svg("rect", box), svg("text", { x, y: y + 4, "text-anchor": "middle", class: "store" }, memory.toUpperCase())];
  });
  const head = { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 14, markerHeight: 16, refX: 4, refY: 8, orient: "auto" };
  const arrow = svg("marker", head, svg("path", { d: "M0,0 L13,8 L0,16 z", style: { fill: colourOf("muted") } }));
  const [xs, ys] = [0, 1].map((axis) => used.map((memory) => MEMORY_PLACES[memory][axis]));
  const [top, bottom] = [Math.min(...ys) - 35, largest(xs) > 500 ? 305 : largest(ys) + 35];
  const width = largest(xs) + 70;
  const picture = { viewBox: `0 ${top} ${width} ${bottom - top}`, role: "img", style: { maxWidth: `${1.1 * width}px`, margin: "auto" } };
  const drawn = svg("svg", picture, arrow, flows.map((flow) => flowArrow(flow, most, launch.time_us)), boxes);
  return panel("flows", say("Flow of data"), say("All the cores together. {size} pass L2 to or from the chip's memory.", { size: size(launch.memory_bytes) }), drawn);
}
