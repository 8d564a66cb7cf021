// Draws the timeline on a canvas, and finds what lies under a point of it.
import { danger, faded, inkOn, palette, themeValue } from "../ui/colours";
import { bytes } from "../ui/format";
import { clamp, firstAtLeast } from "../ui/numbers";
import type { Callee } from "./functions";
import { colourerOf, titleOf, type Pick } from "./items";
import { timesOf, type Lane, type Track } from "./tracks";

/** The stretch of time that is shown. */
export interface View {
  from: number;
  to: number;
}

export const rulerHeight = 28;
const laneHeight = 26;
const trackPadding = 6;
const narrowestLabel = 34;

export function heightOf({ role, lanes }: Track) {
  if (role === "heading") return 28;
  return role === "memory" ? 68 : lanes.length * laneHeight + 2 * trackPadding;
}

interface Scene {
  pen: CanvasRenderingContext2D;
  view: View;
  width: number;
  picked?: Pick;
}

const xOf = ({ view, width }: Scene, time: number) => ((time - view.from) / (view.to - view.from)) * width;

function paintRuler(scene: Scene, height: number) {
  const { pen, view, width } = scene;
  const rough = ((view.to - view.from) * 110) / width;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10));
  const power = clamp(Math.floor(Math.log10(view.to) / 3), 0, 3);
  const digits = Math.max(0, 3 * power - Math.floor(Math.log10(step) + 1e-9));
  const [lines, words] = [themeValue("grid"), themeValue("muted")];
  const first = Math.ceil(view.from / step);
  for (let tick = 0; tick < 100 && (first + tick) * step <= view.to; tick++) {
    const time = (first + tick) * step;
    const x = Math.round(xOf(scene, time));
    pen.fillStyle = lines;
    pen.fillRect(x, 0, 1, height);
    pen.fillStyle = words;
    pen.fillText(`${(time / 1000 ** power).toFixed(digits)} ${["ns", "µs", "ms", "s"][power]}`, x + 5, 13);
  }
}

function paintLabel({ pen }: Scene, words: string, ink: string, x: number, top: number, width: number) {
  pen.save();
  pen.beginPath();
  pen.rect(x, top, width - 3, laneHeight);
  pen.clip();
  pen.fillStyle = ink;
  pen.fillText(words.slice(0, 200), x + 6, top + laneHeight / 2);
  pen.restore();
}

/** Items that are narrower than a pixel are merged, and the pixel is as strong as they are dense. */
function paintLane(scene: Scene, track: Track, lane: Lane, top: number, colourOf: (item: number) => string) {
  const { pen, view, width } = scene;
  const { items, starts, ends, filled, matched } = lane;
  const pixel = (view.to - view.from) / width;
  for (let index = firstAtLeast(ends, view.from); index < items.length && starts[index] <= view.to;) {
    const left = Math.max(0, xOf(scene, starts[index]));
    const size = Math.min(width, xOf(scene, ends[index])) - left;
    let next = index + 1;
    if (size < 1) {
      next = firstAtLeast(starts, view.from + (Math.floor(left) + 1) * pixel, next);
      if (next > index + 1 && ends[next - 1] - starts[next - 1] >= pixel) next--;
    }
    const lit = !matched || matched[next] > matched[index];
    const density = size < 1 && !matched ? Math.min(1, (filled[next] - filled[index]) / pixel) : 1;
    pen.globalAlpha = lit ? 0.5 + 0.5 * density : 0.14;
    pen.fillStyle = colourOf(items[index]);
    pen.fillRect(
      size < 1 ? Math.floor(left) : left,
      top + 1,
      size > 4 ? size - 1 : Math.max(1, size),
      laneHeight - 2,
    );
    if (size >= narrowestLabel && lit)
      paintLabel(
        scene,
        titleOf({ run: track.run, item: items[index] }),
        inkOn(colourOf(items[index])),
        left,
        top,
        size,
      );
    index = next;
  }
  pen.globalAlpha = 1;
}

function paintPick(scene: Scene, track: Track, lane: Lane, top: number) {
  const { pen, picked, width } = scene;
  if (picked?.run !== track.run) return;
  const start = track.offset + timesOf(track.run).start(picked.item);
  for (let index = firstAtLeast(lane.starts, start); lane.starts[index] === start; index++) {
    if (lane.items[index] !== picked.item) continue;
    const [left, right] = [start, lane.ends[index]].map((time) => clamp(xOf(scene, time), -5, width + 5));
    pen.strokeStyle = themeValue("text");
    pen.lineWidth = 2;
    pen.strokeRect(left, top + 1, Math.max(2, right - left - 1), laneHeight - 2);
  }
}

function paintMemory(scene: Scene, track: Track, top: number) {
  const { pen, view, width } = scene;
  const { memory, span } = track.run;
  if (memory.length === 0) return;
  const times = memory.column("t");
  const resident = memory.column("resident");
  const peak = (resident as Float64Array).reduce((a, b, row) => (times[row] > span ? a : Math.max(a, b)), 1);
  const [floor, room] = [top + heightOf(track) - 1, heightOf(track) - 22];
  for (const [values, colour] of [
    [resident, palette[1]],
    [memory.column("heap"), palette[0]],
  ] as const) {
    pen.beginPath();
    pen.moveTo(0, floor);
    for (let x = 0, row = 0; x < width; x++) {
      const until = view.from + ((x + 1) / width) * (view.to - view.from) - track.offset;
      const next = firstAtLeast(times, until, row);
      let most = values[Math.max(0, next - 1)] || 0;
      for (; x > 0 && row < next; row++) most = Math.max(most, values[row] || 0);
      row = next;
      pen.lineTo(x, until < 0 || until > span * 1.001 ? floor : floor - (room * most) / peak);
    }
    pen.lineTo(width, floor);
    pen.fillStyle = faded(colour, 0.4);
    pen.fill();
  }
  pen.fillStyle = themeValue("muted");
  pen.fillText(`peak ${bytes(peak)} resident`, 6, top + 11);
}

function paintFailures(scene: Scene, { run, offset }: Track, top: number) {
  scene.pen.fillStyle = danger;
  for (const { t } of run.failures) {
    const x = xOf(scene, t + offset);
    if (x >= 0 && x <= scene.width) scene.pen.fill(new Path2D(`M${x - 4} ${top}h8l-4 7z`));
  }
}

export function paint(
  canvas: HTMLCanvasElement,
  tracks: Track[],
  colours: Map<Callee, string>,
  view: View,
  picked?: Pick,
) {
  const pen = canvas.getContext("2d");
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!pen || width === 0) return;
  const [wide, high] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
  pen.setTransform(wide / width, 0, 0, high / height, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = `500 11px ${themeValue("sans")}`;
  pen.textBaseline = "middle";
  const scene = { pen, view, width, picked };
  paintRuler(scene, height);
  let top = rulerHeight;
  for (const track of tracks) {
    pen.fillStyle = themeValue(track.role === "heading" ? "sunken" : "line");
    if (track.role !== "transfers")
      pen.fillRect(0, top, width, track.role === "heading" ? heightOf(track) : 1);
    const colourOf = colourerOf(track, colours);
    track.lanes.forEach((lane, index) => {
      paintLane(scene, track, lane, top + trackPadding + index * laneHeight, colourOf);
      paintPick(scene, track, lane, top + trackPadding + index * laneHeight);
    });
    if (track.role === "memory") paintMemory(scene, track, top);
    if (track.role === "calls") paintFailures(scene, track, top);
    top += heightOf(track);
  }
}

/** The track at height `y`, and its item that is nearest to `time`, if that is within `slack`. */
export function hit(
  tracks: Track[],
  y: number,
  time: number,
  slack: number,
): { track?: Track; item?: number } {
  let within = y - rulerHeight;
  const track = within < 0 ? undefined : tracks.find((one) => (within -= heightOf(one)) < 0);
  const lane = track?.lanes[Math.floor((within + heightOf(track) - trackPadding) / laneHeight)];
  if (!lane) return { track };
  const after = firstAtLeast(lane.ends, time);
  const distance = (index: number) =>
    index in lane.items ? Math.max(0, lane.starts[index] - time, time - lane.ends[index]) : Infinity;
  const nearest = distance(after - 1) < distance(after) ? after - 1 : after;
  return { track, item: distance(nearest) <= slack ? lane.items[nearest] : undefined };
}
