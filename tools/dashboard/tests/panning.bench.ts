// For `./dev bench trace`: opens the report that it is given, and drags its timeline at three zoom levels.
import { pathToFileURL } from "node:url";
import { launch } from "./chromium";

const steps = 120;

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1920, height: 950 } });
const began = performance.now();
await page.goto(`${pathToFileURL(process.argv[2]).href}#/timeline`);
const canvas = page.getByRole("application");
await canvas.waitFor();
const calls = await page.getByRole("status", { name: "Matches" }).innerText();
console.log(`the timeline of ${calls} opens in ${((performance.now() - began) / 1000).toFixed(1)} s`);

/** Pans once a frame, as a held key does. Gives the milliseconds between frames, and how many of them moved. */
async function pan(count: number) {
  const surface = document.querySelector("canvas") as HTMLCanvasElement;
  const gaps: number[] = [];
  let paints = 0;
  const pen = surface.getContext("2d") as CanvasRenderingContext2D;
  pen.clearRect = (...area) => (paints++, CanvasRenderingContext2D.prototype.clearRect.apply(pen, area));
  for (let step = 0, before = await new Promise(requestAnimationFrame); step < count; step++) {
    surface.dispatchEvent(new WheelEvent("wheel", { deltaX: step % 40 < 20 ? 12 : -12, cancelable: true }));
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - before);
    before = now;
  }
  return { gaps: gaps.sort((a, b) => a - b), paints };
}

for (const zooms of [1, 8, 6]) {
  for (let press = 0; press < zooms; press++) await page.keyboard.press("+");
  const { gaps, paints } = await page.evaluate(pan, steps);
  if (paints < steps / 2) throw new Error(`only ${paints} of ${steps} steps were drawn`);
  const [shown] = (await page.getByRole("note", { name: "Shown" }).innerText()).split(" from ");
  const [middle, slow] = [0.5, 0.95].map((share) => gaps[Math.floor(share * steps)].toFixed(1));
  console.log(
    `panning over ${shown}: ${middle} ms a frame, 95% within ${slow} ms; ${paints} of ${steps} steps drawn`,
  );
}
await browser.close();
