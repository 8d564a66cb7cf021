// The system's Chromium, with pages that note every error and every request that leaves the page's own server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import type { Locator, Page } from "playwright-core";
import { launch } from "./chromium";
import { eventually } from "./machine";

const browser = await launch();
after(() => browser.close());

const problems: string[] = [];
afterEach(() => assert.deepEqual(problems.splice(0), []));

export async function open(url: string) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 680 } });
  const own = url.startsWith("file:") ? url.split("#")[0] : new URL(url).origin;
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => /Content.Security/.test(message.text()) && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(own) || problems.push(`fetched ${request.url()}`));
  await page.goto(url);
  await page.getByRole("heading", { level: 1 }).waitFor();
  return page;
}

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const rowsOf = (page: Page, name: string) =>
  page.getByRole("table", { name, exact: true }).locator("tbody tr");

export async function shows(locator: Locator, wanted: RegExp | string) {
  let text = "";
  const found = async () => {
    text = (await locator.allInnerTexts()).join("\n");
    return typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
  };
  await eventually("it is shown", found).catch(() => assert.fail(`${wanted} is not shown in: ${text}`));
}

export async function goTo(page: Page, title: string) {
  await page.getByRole("navigation").getByRole("link", { name: title }).click();
  await page.getByRole("heading", { level: 1, name: title }).waitFor();
}

export async function assertUnharmed(page: Page) {
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate("window.harmed"), undefined);
}

export const settled = (page: Page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** What sticks out of the window or of its own box, where nothing scrolls or clips it on purpose. */
function overflowing() {
  const boxes = [
    document.documentElement,
    ...document.querySelectorAll(".card, .stat, .notice, .banner, .side"),
  ];
  return boxes
    .filter((box) => box.scrollWidth > box.clientWidth + 1)
    .map((box) => `${box.tagName} ${box.getAttribute("aria-label") ?? box.className}`);
}

/** Text whose contrast with what lies behind it is under 4.5 to 1. Disabled controls are exempt. */
function faint() {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("there is no canvas to mix colours on");
  const luminanceAfter = (colour: string, alpha = 1) => {
    Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
    pen.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const found = new Map<string, number>();
  for (const element of document.querySelectorAll("body *")) {
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    if (!hasText || !element.checkVisibility() || element.closest(":disabled")) continue;
    const styles = [];
    for (let outer: Element | null = element; outer; outer = outer.parentElement)
      styles.unshift(getComputedStyle(outer));
    const key = styles.map(({ color, backgroundColor, opacity }) => color + backgroundColor + opacity).join();
    if (found.has(key)) continue;
    const behind = styles.map(({ backgroundColor }) => luminanceAfter(backgroundColor)).at(-1) ?? 1;
    const ink = luminanceAfter(
      getComputedStyle(element).color,
      styles.reduce((alpha, { opacity }) => alpha * Number(opacity), 1),
    );
    const contrast = Math.max(ink / behind, behind / ink);
    found.set(key, contrast);
    if (contrast < 4.5) return `${element.className} ${element.textContent}: ${contrast}`;
  }
  return "";
}

const sizes = [
  { width: 1920, height: 950 },
  { width: 360, height: 740 },
  { width: 1366, height: 680 },
];

/** Nothing overflows at any size, and all text can be read in both themes. With PYRE_SCREENSHOTS=FOLDER, each page is also pictured in both themes. */
export async function assertFits(page: Page, name: string, addresses: string[]) {
  const pictures = process.env.PYRE_SCREENSHOTS;
  for (const size of sizes) {
    await page.setViewportSize(size);
    for (const address of addresses) {
      await page.evaluate((hash) => (location.hash = hash), `#/${address}`);
      await settled(page);
      assert.deepEqual(await page.evaluate(overflowing), [], `${address} at a width of ${size.width}`);
      assert.equal(await page.getByText("This page cannot be shown").count(), 0, address);
      for (const colorScheme of pictures || size === sizes[0] ? (["dark", "light"] as const) : []) {
        await page.emulateMedia({ colorScheme });
        await settled(page);
        assert.equal(await page.evaluate(faint), "", `${address} in the ${colorScheme} theme`);
        if (!pictures) continue;
        const file = [name, address.replace(/\W+/g, "-"), size.width, colorScheme].join("-");
        await page.screenshot({ path: join(pictures, `${file}.png`), fullPage: true });
      }
    }
  }
}
