// The lanes of the pipeline view: what each holds, how it is painted, and what it says of a moment.
// Times are nanoseconds. A lane's items are in order, and do not overlap.

const MOST_REGION_LANES = 24;
const NARROWEST_ITEM = 2;

// The index of the first item that ends after `time`.
function firstAfter(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

// A pipe's instructions, and the gaps between them, which have a cause.
function pipeItems(launch, timeline, pipe) {
  const numbers = timeline.spans[pipe];
  const items = [];
  let now = 0;
  for (let at = 0; at < numbers.length; at += 5) {
    const [start, end, site, cause, waitedAt] = numbers.slice(at, at + 5);
    if (start > now && (cause >= 0 || !now)) {
      items.push({ start: now, end: start, cause: CAUSES[cause] ?? "launch", site: launch.sites[waitedAt] });
    }
    items.push({ start, end, site: launch.sites[site] });
    now = end;
  }
  const end = launch.time_us * 1000;
  if (timeline.spans_end_us === null && now < end) items.push({ start: now, end, cause: "end" });
  return items;
}

function regionPath(launch, index) {
  const path = [];
  for (; index !== null; index = launch.regions[index].parent) path.unshift(index);
  return path;
}

// Regions overlap when pipes do, so each has a lane, filled wherever one of its instructions runs.
function regionLanes(launch, pipeLanes) {
  const paths = launch.regions.map((_, index) => regionPath(launch, index));
  const all = launch.regions.map((region) => ({ region, name: region.name, height: 20, items: [] }));
  const work = pipeLanes.flatMap((lane) => lane.items.filter((item) => !item.cause && item.site.region !== null));
  for (const { start, end, site } of work.sort((a, b) => a.start - b.start)) {
    for (const index of paths[site.region]) {
      const last = all[index].items.at(-1);
      if (last && start <= last.end) last.end = Math.max(last.end, end);
      else all[index].items.push({ start, end });
    }
  }
  const used = all.filter((lane) => lane.items.length);
  const longest = new Set([...used].sort((a, b) => b.region.time_us - a.region.time_us).slice(0, MOST_REGION_LANES));
  const title = used.length > longest.size ? say("regions: the longest {shown} of {count}", { shown: longest.size, count: used.length }) : say("regions");
  return used.length ? [{ title, height: 20 }, ...used.filter((lane) => longest.has(lane))] : [];
}

function lanesOf(launch, timeline) {
  const pipes = PIPES.filter((pipe) => pipe in timeline.spans).map((pipe) => ({
    pipe,
    timeline,
    name: pipe,
    height: 30,
    items: pipeItems(launch, timeline, pipe),
  }));
  return [{ title: say("core {core}", { core: timeline.core }), height: 20 }, ...pipes, ...regionLanes(launch, pipes)];
}

const detailEnd = (timeline) => (timeline.spans_end_us ?? Infinity) * 1000;

// Sizes a canvas for the screen, and draws on it between times `from` and `to`, right of a gutter for names.
class Painter {
  constructor(canvas, height, from, to) {
    canvas.style.height = `${height}px`;
    this.width = canvas.clientWidth;
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, height * devicePixelRatio];
    this.gutter = Math.min(150, this.width / 4);
    this.scale = (this.width - this.gutter) / (to - from);
    Object.assign(this, { height, from, to, style: getComputedStyle(canvas), colours: {} });
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `11px ${this.style.fontFamily}`;
    this.pen.textBaseline = "middle";
  }

  x(time) {
    return clamp(this.gutter + (time - this.from) * this.scale, this.gutter, this.width);
  }

  time(x) {
    return this.from + (x - this.gutter) / this.scale;
  }

  use(colour, alpha = 1) {
    this.pen.fillStyle = this.colours[colour] ??= this.style.getPropertyValue(`--${colour}`);
    this.pen.globalAlpha = alpha;
  }

  box(x, y, width, height, colour, alpha) {
    this.use(colour, alpha);
    this.pen.fillRect(x, y, width, height);
  }

  // Writes the first of `texts` that fits.
  label(texts, x, y, room, colour) {
    const text = room > 16 && texts.find((each) => this.pen.measureText(each).width <= room);
    this.use(colour);
    if (text) this.pen.fillText(text, x, y);
  }

  name(text, x, y, room, colour) {
    const shorter = Array.from({ length: 30 }, (_, cut) => `${text.slice(0, 30 - cut)}…`);
    this.label([text, ...shorter], x, y, room, colour);
  }

  axis(top) {
    const step = Math.max(1, roundStep(90 / this.scale));
    const [unit, per] = step >= 1e6 ? ["ms", 1e6] : ["µs", 1e3];
    const digits = clamp(Math.ceil(-Math.log10(step / per) - 1e-9), 0, 3);
    for (let tick = 0, first = Math.ceil(this.from / step); tick < 100 && (first + tick) * step <= this.to; tick++) {
      const time = (first + tick) * step;
      const x = Math.round(this.x(time));
      this.box(x, 4, 1, this.height, "grid");
      this.label([`${(time / per).toFixed(digits)} ${unit}`], x + 4, top / 2, this.width - x - 4, "muted");
    }
  }

  // How busy a pipe is from `start` on, as the height of each column of pixels.
  load(timeline, pipe, start, top, height, alpha) {
    const [load, bin] = [timeline.load[pipe] ?? [], timeline.bin_us * 1000];
    for (let x = Math.ceil(this.x(start)); x < this.width && bin > 0; x++) {
      const first = Math.floor(this.time(x) / bin);
      const bins = load.slice(first, Math.max(first + 1, Math.floor(this.time(x + 1) / bin)));
      const filled = (height * clamp(sum(bins) / bins.length || 0, 0, 100)) / 100;
      this.box(x, top + height - filled, 1, filled, pipe, alpha);
    }
  }

  lane(lane, picked) {
    const middle = lane.top + lane.height / 2;
    if (lane.title) {
      this.box(0, lane.top + 1, this.width, lane.height - 2, "sunken");
      this.name(lane.title, 4, middle, this.width, "muted");
    } else if (lane.pipe) {
      this.box(4, middle - 5, 9, 9, lane.pipe);
      const role = profile.words.pipes[lane.pipe];
      this.label([role.startsWith(lane.pipe) ? role : `${lane.pipe} (${role})`, lane.pipe], 19, middle, this.gutter - 22, "text");
      this.items(lane, lane.pipe, lane.top + 3, lane.height - 6, picked);
      this.load(lane.timeline, lane.pipe, detailEnd(lane.timeline), lane.top + 3, lane.height - 6, 0.5);
    } else {
      const indent = 4 + Math.min(lane.region.depth, 6) * 11;
      this.name(lane.name, indent, middle, this.gutter - indent - 4, "text");
      this.items(lane, lane.region.depth % 2 ? "inner-region" : "region", lane.top + 2, lane.height - 4, picked);
    }
  }

  items(lane, colour, top, height, picked) {
    // Items too narrow to draw darken their columns of pixels in proportion.
    const cover = new Float32Array(Math.ceil(this.width) + 1);
    for (let at = firstAfter(lane.items, this.from); lane.items[at]?.start < this.to; at++) {
      const item = lane.items[at];
      const [left, right] = [this.x(item.start), this.x(item.end)];
      if (right - left >= NARROWEST_ITEM) {
        if (item.cause) this.gap(item, left, top, right - left, height);
        else this.work(lane, item, colour, left, top, right - left, height);
      } else if (!item.cause) {
        for (let x = Math.floor(left); x <= right; x++) cover[x] += Math.min(right, x + 1) - Math.max(left, x);
      }
      if (item === picked) this.box(left, top + height, Math.max(right - left, 2), 2, "text");
    }
    cover.forEach((share, x) => share > 0 && this.box(x, top, 1, height, colour, Math.min(1, 0.25 + 0.75 * share)));
  }

  work(lane, { site }, colour, left, top, width, height) {
    this.box(left, top, width > 4 ? width - 1 : width, height, colour);
    const texts = site ? [[site.call, site.detail].filter(Boolean).join(" · "), site.call] : [lane.name];
    // Such a span is a run of calls, and its site is only the first.
    if (site?.detail === say("scalar work")) texts.splice(0, 2, site.detail);
    this.label(texts, left + 4, top + height / 2, width - 8, "on-bar");
  }

  // A gap has the tint of what it waits for.
  gap({ cause }, left, top, width, height) {
    if (cause !== "end") this.box(left, top + 3, width, height - 6, cause, 0.14);
    const text = profile.words.waits[cause];
    const texts = [text, text.replace(/ (in|out|unit|to start)$/, "").replace("the ", ""), say("wait: {cause}", { cause: text.includes("DMA") ? "DMA" : cause })];
    this.label(cause === "end" ? [text] : texts, left + 4, top + height / 2, width - 8, "muted");
  }
}

// The item at a time, or else the nearest instruction within `slack`, since one may be thinner than a pixel.
function itemAt(lane, time, slack) {
  const at = firstAfter(lane.items, time);
  const here = lane.items[at]?.start <= time ? lane.items[at] : null;
  const near = (item) => item && !item.cause && item.start - slack <= time && time <= item.end + slack;
  return here ?? [lane.items[at], lane.items[at - 1]].find(near);
}

function describe(launch, lane, item) {
  const when = say("{time}, from {start} µs", { time: duration((item.end - item.start) / 1000), start: (item.start / 1000).toFixed(3) });
  if (lane.region) return [say("region {name}", { name: lane.name }), when, say("{time} busy in all", { time: duration(lane.region.time_us) })];
  const { site, cause } = item;
  const line = site && placeName(site.location);
  const place = site && [cause ? say("at {call}, {line}", { call: site.call, line }) : line, quote(site.location)];
  if (cause) return [`${lane.pipe}: ${profile.words.waits[cause]}`, when, ...(place || [])];
  const path = regionPath(launch, site.region).map((index) => launch.regions[index].name);
  return [`${lane.pipe}: ${site.call}`, site.detail, when, ...place, path.length > 0 && say("in region {path}", { path: path.join(" / ") })];
}

function describeLoad({ pipe, timeline }, time) {
  const busy = timeline.load[pipe]?.[Math.floor(time / (timeline.bin_us * 1000))] ?? 0;
  return [
    say("{pipe}: {busy}% busy", { pipe, busy }),
    say("Single instructions are kept up to {time}.", { time: duration(timeline.spans_end_us) }),
  ];
}
