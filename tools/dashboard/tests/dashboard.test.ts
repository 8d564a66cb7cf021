// The dashboard in a browser, from an empty profile on. Each test builds on what the earlier ones taught.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertFits, assertUnharmed, goTo, open, region, rowsOf, shows } from "./browser";
import { hostile, Machine } from "./machine";

const machine = new Machine();
after(() => machine.dispose());
const served = await machine.serve();
const page = await open(served.url);
const main = page.getByRole("main");
const button = (name: string) => page.getByRole("button", { name, exact: true });

const titles = ["Overview", "Training", "Performance", "Devices", "Support", "History"];
const addresses = [...titles.map((title) => title.toLowerCase()), "training?mode=custom"];

test("with nothing learned, each page says what to do", async () => {
  assert.ok(!page.url().includes("token"));
  const hints = [
    "Nothing is learned yet",
    "A first survey",
    "Not measured yet",
    machine.path("profile.txt"),
    "has not been verified yet",
    "No training run or check has finished yet",
  ];
  for (const [index, hint] of hints.entries()) {
    await page.keyboard.press(String(index + 1));
    await shows(main, hint);
  }
  await goTo(page, "Devices");
  await shows(region(page, "cuda:0"), /Why left out\s+left out by PYRE_TARGETS/);
  await assertFits(page, "empty", addresses);
});

test("Custom has a field for every option of pyre train", async () => {
  await page.goto(new URL("/#/training?mode=custom", served.url).href);
  const options = [...machine.run(["pyre", "help", "train"]).matchAll(/^ {2}--([\w-]+)/gm)].map(
    ([, name]) => name,
  );
  assert.ok(options.length > 10);
  for (const name of options) assert.equal(await page.locator(`form [name="${name}"]`).count(), 1, name);
});

test("a training job shows its probes, checks, round and verdict", async () => {
  await page.getByLabel("Level").selectOption("quick");
  await page.getByLabel("Largest work").fill("18");
  await page.getByLabel("chaos").uncheck();
  await shows(page.locator("form code"), "pyre train --level quick --max-work 18 --ops matmul,mc");
  await button("Start training").click();
  await shows(region(page, "The latest job"), /Verdict: The new profile was kept. \d+% of 14 picks right/);
  await shows(rowsOf(page, "Probes").first(), /mc \d+\s+cpu:/);
  await shows(rowsOf(page, "Rounds"), "Kept");
  assert.equal(await rowsOf(page, "Checks").count(), 8);

  machine.run(["pyre", "train", "--no-verify", "--max-work", "18", "--ops", "matmul,mc"]);
  await button("Recommended").click();
  await shows(main, /chaos has never been measured on cpu:1, cpu:all/);
});

test("Forever shows on every page until it is stopped", async () => {
  await button("Forever").click();
  await page.getByLabel("Largest work").fill("14");
  await page.getByLabel("Rest between rounds").fill("0.3");
  await button("Train until stopped").click();
  await rowsOf(page, "Rounds").nth(1).waitFor();
  assert.ok(await button("Train until stopped").isDisabled());
  await assertFits(page, "running", ["training?mode=forever"]);
  for (const title of titles) {
    await goTo(page, title);
    await shows(region(page, "Running job"), "Training");
  }
  await button("Stop").click();
  await region(page, "Running job").waitFor({ state: "detached" });
  await shows(rowsOf(page, "All runs").first(), "train, forever");
});

test("the forecast comes with the third training run, labelled as an estimate", async () => {
  await goTo(page, "Overview");
  const trend = region(page, "Right picks");
  machine.run(["pyre", "train", "--no-verify", "--max-work", "22"]);
  await shows(trend, "A forecast appears after 3 scored training runs; there are 2.");
  machine.run(["pyre", "train", "--level", "quick", "--max-work", "22"]);
  await shows(trend, /Estimate\s+Dashed: about [\d.]+%/);
  assert.equal(await rowsOf(page, "Winner by kernel and size").count(), 3);
  assert.equal(await rowsOf(page, "Prediction error by kernel and size").count(), 3);
  // The smallest sizes were random, and only one target may have met them.
  for (let step = 0; step < 6; step++)
    await region(page, "Matrix product").getByRole("group").press("ArrowRight");
  await shows(
    region(page, "Matrix product").getByRole("status"),
    /\d+×\d+×\d+: cpu:\w+ is picked\s+cpu:1\s+[\d.]+/,
  );
});

test("what a running program learns appears without a reload, its own kernels included", async () => {
  const prompt = machine.start(["ashvm"], { PYRE_KERNELS: "always" });
  prompt.stdin.write("say len(parallel_map(range(4321), forge(x) { yield x * x; }));\n");
  await shows(rowsOf(page, "Latest calls").first(), /forge\(x\) on line 1.*in parallel_map\s+4321/s);
  await goTo(page, "Performance");
  await page.getByRole("region", { name: "forge(x) on line 1" }).locator("canvas").waitFor();
  await shows(region(page, "Matrix product"), /(Pays|Does not pay) off against cpu:1/);
  assert.equal(prompt.exitCode, null);
  prompt.stdin.end();
});

test("the matrix is filtered and searched, and a cell's command repeats it", async () => {
  await goTo(page, "Support");
  machine.run(["pyre", "verify", "--max-work", "18", "--ops", "matmul,chaos,mc"]);
  const rows = rowsOf(page, "Support matrix");
  await rows.first().waitFor();
  await page.getByLabel("Operation", { exact: true }).selectOption("chaos");
  await page.getByRole("heading", { level: 1 }).click();
  await page.keyboard.press("/");
  await page.keyboard.type("1023");
  assert.equal(await rows.count(), 1);
  await rows.getByRole("button").first().focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await page.reload();
  await shows(region(page, "Cell"), /pass\s+Target\s+cpu:all.*Wall time.*Peak memory\s+[\d.]+ MiB/s);

  const command = await region(page, "Cell").locator("code").innerText();
  const words = [...command.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
  assert.match(machine.run(words), /^pass +cpu:all +chaos +1023.*\n1 passed, 0 failed/);
  await page.getByLabel("Result").selectOption("fail");
  await button("Show all").click();
  assert.ok((await rows.count()) > 20);
});

test("nothing overflows once there is much to show", async () => {
  await assertFits(page, "dashboard", [...addresses, "support?cell=cpu:1+matmul+1x1x1"]);
});

test("names from programs, devices and files stay text", async () => {
  const call = {
    version: 1,
    time: 1,
    program: hostile,
    op: hostile,
    shape: "1",
    target: hostile,
    reason: hostile,
  };
  appendFileSync(machine.path("recent.jsonl"), `${JSON.stringify(call)}\n`);
  const cell = {
    op: "mc",
    shape: "1",
    case: hostile,
    target: hostile,
    status: "fail",
    note: hostile.repeat(9),
  };
  machine.write(
    "verify.json",
    JSON.stringify({ version: 1, time: 1, passed: 0, failed: 1, skipped: 0, targets: [], cells: [cell] }),
  );
  await goTo(page, "Overview");
  await shows(rowsOf(page, "Latest calls").first(), hostile);
  await assertUnharmed(page);
  await goTo(page, "Support");
  await page.getByRole("button", { name: /: fail$/ }).click();
  await shows(region(page, "Cell"), `--case '${hostile}'`);
  await assertUnharmed(page);
});

test("the theme follows the system until it is switched, and is then remembered", async () => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  await button("Use the light theme").waitFor();
  assert.notEqual(await background(), light);
  await page.keyboard.press("t");
  await page.reload();
  await button("Use the dark theme").waitFor();
  assert.equal(await background(), light);
});

test("the page says when its server is gone", async () => {
  await served.stop();
  await shows(page.getByRole("alert"), "The server does not answer");
});

test("pyre verify --html writes the matrix as a page that needs nothing else", async () => {
  machine.run(["pyre", "verify", "--ops", "mc", "--max-work", "12", "--html", "matrix.html"]);
  const matrix = await open(pathToFileURL(machine.path("matrix.html")).href);
  assert.equal(await rowsOf(matrix, "Support matrix").count(), 5);
  await shows(region(matrix, "Left out"), /cuda:0\s+left out by PYRE_TARGETS/);
  await assertFits(matrix, "verify", ["support"]);
});
