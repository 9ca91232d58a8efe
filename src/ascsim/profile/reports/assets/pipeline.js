// The pipeline view: its zoom, its pan and its controls, and the table of idle time.

const AXIS_HEIGHT = 20;
const OVERVIEW_ROW = 7;
const SHORTEST_VIEW = 10;
const OPENING_INSTRUCTIONS = 12;
const CORES_SHOWN_AT_FIRST = 4;
const MOST_CORES_SHOWN = 8;

class Pipeline {
  constructor(launch) {
    this.launch = launch;
    this.end = Math.max(launch.time_us * 1000, SHORTEST_VIEW);
    this.overview = el("canvas.overview", { role: "img", "aria-label": say("The whole launch. Drag to move the view.") });
    this.canvas = el("canvas.lanes", { tabindex: 0, role: "img", "aria-label": say("Each pipe's instructions and waits") });
    this.range = el("output.muted", { id: "range" });
    this.status = el("p.status.muted", {}, say("Wheel or W and S to zoom; drag or A and D to pan; 0 to fit. Click for the line."));
    this.idle = el("div", { id: "idle" });
    this.shown = launch.timelines.slice(0, CORES_SHOWN_AT_FIRST);
    this.layOut();
    this.open();
    this.listen();
    this.listenToOverview();
  }

  layOut() {
    this.lanes = this.shown.flatMap((timeline) => lanesOf(this.launch, timeline));
    this.height = AXIS_HEIGHT;
    for (const lane of this.lanes) [lane.top, this.height] = [this.height, this.height + lane.height];
    this.idle.replaceChildren(idleTable(this.launch, this.shown));
  }

  // A long launch opens on its first few tiles, where instructions and waits are wide enough to read.
  open() {
    const paced = this.lanes.filter((lane) => lane.pipe && lane.pipe !== "scalar");
    const work = paced.map((lane) => lane.items.filter((item) => !item.cause));
    const busiest = mainPipe({ ...this.launch.pipes, scalar: 0 });
    const bound = work.find((_, at) => paced[at].pipe === busiest) ?? [];
    const detail = Math.min(this.end, ...this.shown.map(detailEnd));
    const to = bound.length > 2 * OPENING_INSTRUCTIONS ? bound[OPENING_INSTRUCTIONS].end : detail;
    const first = Math.min(to, ...work.filter((items) => items.length).map((items) => items[0].start));
    const from = to < this.end && first < to ? Math.max(0, first - (to - first) / 10) : 0;
    this.show(from, to - from);
  }

  show(from, length) {
    length = clamp(length, SHORTEST_VIEW, this.end);
    this.from = clamp(from, 0, this.end - length);
    this.to = this.from + length;
    const [start, end] = [this.from, this.to].map((time) => (time / 1000).toFixed(3));
    this.range.textContent = say("{start} to {end} µs of {whole}", { start, end, whole: duration(this.launch.time_us) });
    this.redraw();
  }

  zoom(factor, about = (this.from + this.to) / 2) {
    const length = clamp((this.to - this.from) / factor, SHORTEST_VIEW, this.end);
    this.show(about - ((about - this.from) * length) / (this.to - this.from), length);
  }

  pan(share) {
    this.show(this.from + share * (this.to - this.from), this.to - this.from);
  }

  fit() {
    this.show(0, this.end);
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  draw() {
    if (!this.canvas.clientWidth) return;
    this.painter = new Painter(this.canvas, this.height, this.from, this.to);
    this.painter.axis(AXIS_HEIGHT);
    for (const lane of this.lanes) this.painter.lane(lane, this.picked);

    const rows = this.lanes.filter((lane) => lane.pipe).slice(0, 12);
    const height = Math.max(rows.length, 3) * OVERVIEW_ROW + 6;
    const strip = (this.strip = new Painter(this.overview, height, 0, this.end));
    strip.box(strip.gutter, 0, strip.width, height, "sunken");
    strip.label([say("whole launch")], 4, height / 2, strip.gutter, "muted");
    rows.forEach((lane, at) => strip.load(lane.timeline, lane.pipe, 0, 3 + at * OVERVIEW_ROW, OVERVIEW_ROW - 1, 0.8));
    const [left, right] = [strip.x(this.from), strip.x(this.to)];
    strip.box(strip.gutter, 0, left - strip.gutter, height, "panel", 0.6);
    strip.box(right, 0, strip.width - right, height, "panel", 0.6);
    for (const x of [left, Math.max(left, right - 2)]) strip.box(x, 0, 2, height, "accent");
    for (const y of [0, height - 1]) strip.box(left, y, right - left, 1, "accent");
  }

  under(event) {
    const lane = this.lanes.find((each) => each.items && event.offsetY >= each.top && event.offsetY < each.top + each.height);
    if (!lane || !this.painter || event.offsetX < this.painter.gutter) return {};
    const time = this.painter.time(event.offsetX);
    return { lane, time, item: itemAt(lane, time, 2 / this.painter.scale) };
  }

  hover(event) {
    const { lane, time, item } = this.under(event);
    if (item) tooltip.show(event, describe(this.launch, lane, item));
    else if (lane?.pipe && time >= detailEnd(lane.timeline)) tooltip.show(event, describeLoad(lane, time));
    else tooltip.hide();
  }

  pick(event) {
    const { lane, item } = this.under(event);
    if (!item) return;
    this.picked = item;
    const place = lane.region?.location ?? item.site?.location;
    const parts = [describe(this.launch, lane, item)[0], place && placeLink(place), place && quote(place)];
    this.status.replaceChildren(el("span.row.wide", {}, parts.map((part) => part && el("span", {}, part))));
    this.redraw();
  }

  wheel(event) {
    const [across, down] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 30 : 1));
    const isPan = event.shiftKey || Math.abs(across) > Math.abs(down);
    // With nothing left to zoom out of, the wheel scrolls the page.
    if (!this.painter || (!isPan && down > 0 && this.to - this.from >= this.end && !event.ctrlKey)) return;
    event.preventDefault();
    tooltip.hide();
    if (isPan) this.pan((across || down) / this.painter.width);
    else this.zoom(Math.exp(-down / 400), clamp(this.painter.time(event.offsetX), this.from, this.to));
  }

  key(event) {
    const keys = [
      [["w", "+", "=", "arrowup"], () => this.zoom(1.5)],
      [["s", "-", "arrowdown"], () => this.zoom(1 / 1.5)],
      [["a", "arrowleft"], () => this.pan(-0.2)],
      [["d", "arrowright"], () => this.pan(0.2)],
      [["0", "home"], () => this.fit()],
    ];
    const act = keys.find(([names]) => names.includes(event.key.toLowerCase()))?.[1];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    tooltip.hide();
    act();
  }

  listen() {
    let drag = null;
    const handlers = {
      onpointerdown: (event) => {
        drag = { x: event.clientX, from: this.from, moved: false };
        this.canvas.setPointerCapture(event.pointerId);
      },
      onpointermove: (event) => {
        if (drag && Math.abs(event.clientX - drag.x) > 3) drag.moved = true;
        if (!drag?.moved) return this.hover(event);
        tooltip.hide();
        this.show(drag.from - (event.clientX - drag.x) / this.painter.scale, this.to - this.from);
      },
      onpointerup: (event) => {
        if (drag && !drag.moved) this.pick(event);
        drag = null;
      },
      onpointercancel: () => (drag = null),
      onpointerleave: () => tooltip.hide(),
      ondblclick: (event) => {
        const { item } = this.under(event);
        if (item) this.show(item.start - (item.end - item.start), 3 * (item.end - item.start));
      },
      onkeydown: (event) => this.key(event),
    };
    fill(this.canvas, handlers, []);
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  // Dragging the window moves it, dragging elsewhere draws a new one, and a click centres it.
  listenToOverview() {
    let drag = null;
    const timeOf = (event) => clamp(this.strip.time(event.offsetX), 0, this.end);
    const handlers = {
      onpointerdown: (event) => {
        const [time, length] = [timeOf(event), this.to - this.from];
        const isInside = length < this.end && this.from <= time && time <= this.to;
        drag = { time, x: event.offsetX, from: this.from, length, isInside };
        this.overview.setPointerCapture(event.pointerId);
        if (!isInside) this.show(time - length / 2, length);
      },
      onpointermove: (event) => {
        const time = drag && timeOf(event);
        if (drag?.isInside) this.show(drag.from + time - drag.time, drag.length);
        else if (drag && Math.abs(event.offsetX - drag.x) > 3) this.show(Math.min(time, drag.time), Math.abs(time - drag.time));
      },
      onpointerup: () => (drag = null),
      onpointercancel: () => (drag = null),
    };
    fill(this.overview, handlers, []);
  }

  coreButtons() {
    const buttons = this.launch.timelines.map((timeline) => el("button", { onclick: () => toggle(timeline) }, timeline.core));
    const mark = () => buttons.forEach((button, at) => button.setAttribute("aria-pressed", this.shown.includes(this.launch.timelines[at])));
    const toggle = (timeline) => {
      const others = this.shown.filter((each) => each !== timeline);
      if (others.length === this.shown.length) this.shown = [...others, timeline].slice(-MOST_CORES_SHOWN);
      else if (others.length) this.shown = others;
      mark();
      this.layOut();
      this.redraw();
    };
    mark();
    return buttons.length > 1 ? [muted(say("Cores")), buttons] : [];
  }

  controls() {
    const button = (text, label, onclick) => el("button", { "aria-label": label, title: label, onclick }, text);
    return [
      button("←", say("Pan left"), () => this.pan(-0.25)),
      button("→", say("Pan right"), () => this.pan(0.25)),
      button("−", say("Zoom out"), () => this.zoom(0.5)),
      button("+", say("Zoom in"), () => this.zoom(2)),
      button(say("Fit"), say("Fit the whole launch"), () => this.fit()),
    ];
  }
}

function idleTable(launch, timelines) {
  const rows = timelines.flatMap((timeline) => {
    const whole = timeline.idle_end_us ?? launch.time_us;
    const idle = PIPES.flatMap((pipe) => timeline.idle.filter((each) => each.pipe === pipe));
    return idle.map(({ pipe, cause, time_us, gaps, site }, at) => [
      idle[at - 1]?.pipe !== pipe && [pipeName(pipe), timelines.length > 1 && muted(` ${timeline.core}`)],
      el("span", { title: counted("{count} gap", "{count} gaps", gaps) }, profile.words.waits[cause]),
      duration(time_us),
      percent(time_us / whole),
      site >= 0 && [shortLink(launch.sites[site].location), muted(` ${launch.sites[site].call}`)],
    ]);
  });
  return table([say("Pipe"), say("Cause"), ">" + say("Idle"), ">" + say("Share"), say("Mostly at")], rows);
}

function pipelineViews(launch) {
  if (!launch.timelines.length) return [];
  const view = new Pipeline(launch);
  const cut = launch.timelines.filter((timeline) => timeline.spans_end_us !== null);
  const kept = cut.length > 0 && duration(Math.min(...cut.map((timeline) => timeline.spans_end_us)));
  const note = kept && say("Single instructions are kept for the first {time}. After that, a lane's height shows how busy it is.", { time: kept });
  const title = el("h2", { style: { marginRight: "6px" } }, say("Annotated Timeline"));
  const header = el("header.row", {}, title, view.coreButtons(), el("span.grow"), view.range, view.controls());
  const ontheme = () => view.redraw();
  const isPart = launch.timelines.some((timeline) => timeline.idle_end_us !== null);
  const scope = isPart ? say("On the cores above, while single instructions are kept") : say("On the cores above");
  return [
    el("section.panel", { id: "pipeline", ontheme }, header, view.overview, view.canvas, view.status, note && el("p.muted", {}, note)),
    panel("waits", say("Idle time by cause"), scope, view.idle),
  ];
}
