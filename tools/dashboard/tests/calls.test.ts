// The report tells calls apart, and counts them rightly: in runs that were killed, edited, nested or shared.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { assertFits, goTo, open, region, rowsOf, settled, shows } from "./browser";
import { eventually, Machine, program } from "./machine";

const machine = new Machine();
after(() => machine.dispose());

function trace(name: string, script: string, environment = {}) {
  machine.write("model.ash", script);
  machine.run(["ashvm", "model.ash"], { PYRE_TRACE: `${name}.jsonl`, ...environment });
}

function report(...names: string[]) {
  const page = machine.path(`${names.join("-")}.html`);
  machine.run(["pyre", "report", ...names.map((name) => `${name}.jsonl`), "-o", page]);
  return open(pathToFileURL(page).href);
}

const percentages = (text: string) => [...text.matchAll(/([\d.]+)%/g)].map(([, share]) => Number(share));
const total = (shares: number[]) => shares.reduce((a, b) => a + b, 0);
const textOf = async (page: Page, table: string) => (await rowsOf(page, table).allInnerTexts()).join("\n");

test("a run that is killed in its one call shows that call, its line and its time so far", async () => {
  machine.write("endless.ash", "forge draw() { yield random(); }\nestimate(1e15, 1, draw);\n");
  const child = machine.start(["ashvm", "endless.ash"], { PYRE_TRACE: "killed.jsonl" });
  const path = machine.path("killed.jsonl");
  await eventually(
    "it has run a while",
    () => existsSync(path) && readFileSync(path, "utf8").split('"running"').length > 3,
  );
  child.kill("SIGKILL");
  await once(child, "exit");
  const page = await report("killed");
  await shows(
    page.getByRole("main"),
    /The call of draw\(\) in estimate at endless\.ash:2 had run for [\d.]+ m?s/,
  );
  await shows(rowsOf(page, "Time by script line"), "endless.ash:2");
  await assertFits(page, "killed", ["summary", "timeline?item=0.call.0"]);
});

test("two lambdas are two, even with the same code or on one line", async () => {
  trace(
    "twins",
    `parallel_map(100, forge(x) { yield x * 2; });
parallel_map(100, forge(x) { yield x * 2; });
parallel_map(1, forge(x) { say x; }); parallel_map(1, forge(x) { say x; });
estimate(5000, 1, forge() { given random() < 0.1 { upper("a"); } yield 1; });
sensitivities(5000, 1, 2, forge(x) { yield x * random(); });`,
    { PYRE_KERNELS: "always" },
  );
  const page = await report("twins");
  const kernels = rowsOf(page, "Time by kernel");
  for (const name of [
    "1 in parallel_map",
    "2 in parallel_map",
    "3, column 17",
    "3, column 55",
    "5 in sensitivities",
  ])
    await shows(kernels, `forge(x) on line ${name}`);
  assert.equal(await kernels.count(), 6);
  await shows(page.getByRole("group", { name: "Failures and fallbacks" }), "2 functions not a kernel");
  await shows(
    rowsOf(page, "Samples on the host"),
    /line 4 in estimate\s+[\d.]+%\s+\d+ of [\d,]+\s+model\.ash:4: .*upper/,
  );
});

const heavy =
  "parallel_map(1000, forge(x) { local s = 0; each i in range(300) { s += sin(i * x); } yield s; });\n";
const light = "parallel_map(1000, forge(x) { yield x + 1; });\n";

for (const policy of ["always", "off"]) {
  test(`a deleted line is missing, and not slower, with PYRE_KERNELS=${policy}`, async () => {
    trace("before", light + heavy, { PYRE_KERNELS: policy });
    trace("after", heavy, { PYRE_KERNELS: policy });
    const page = await report("before", "after");
    await goTo(page, "Comparison");
    const rows = rowsOf(page, "Call by call");
    await shows(rows.first(), /on line 1.*not called/s);
    assert.equal(await rows.count(), 2);
    assert.doesNotMatch(await rows.last().innerText(), /not called/);
  });
}

test("a function has one colour in stacked timelines, and its details open in view", async () => {
  const page = await report("before", "after", "before", "after");
  for (const [run, row] of [
    [0, 1],
    [1, 0],
  ]) {
    await page.evaluate((hash) => (location.hash = hash), `#/summary`);
    await page.evaluate((hash) => (location.hash = hash), `#/timeline?item=${run}.call.${row}`);
    const details = page.getByRole("region", { name: /^forge/ });
    const top = (await details.getByText("Took", { exact: true }).first().boundingBox())?.y ?? Infinity;
    assert.ok(top < (page.viewportSize()?.height ?? 0) - 20, `the details begin at ${top}`);
  }
  await page.keyboard.press("0");
  await settled(page);
  const tracks = page.getByRole("list", { name: "Tracks" }).getByText("Calls", { exact: true });
  const canvas = page.getByRole("application");
  const origin = (await canvas.boundingBox())?.y ?? 0;
  const heights = await Promise.all(
    [0, 1].map(async (run) => ((await tracks.nth(run).boundingBox())?.y ?? 0) - origin),
  );
  const commonest = await canvas.evaluate(
    (element: HTMLCanvasElement, rows) =>
      rows.map((y) => {
        const pixels = new Uint32Array(
          element.getContext("2d")?.getImageData(0, y, element.width, 1).data.buffer ?? [],
        );
        const counts = new Map<number, number>();
        for (const pixel of pixels) if (pixel >>> 24 === 255) counts.set(pixel, (counts.get(pixel) ?? 0) + 1);
        return [...counts].sort((a, b) => b[1] - a[1])[0][0];
      }),
    heights,
  );
  assert.equal(commonest[0], commonest[1]);
});

test("calls inside a function are taken out of its share, and folded under it", async () => {
  const script = "local a = identity(60);\nparallel_map(2000, forge(i) { yield matrix_mul(a, a)[0][0]; });\n";
  trace("nested", script, { PYRE_KERNELS: "off" });
  const page = await report("nested", "nested");
  await shows(rowsOf(page, "Time by script line"), /model\.ash:2.*2,001/s);
  const shares = total(percentages(await textOf(page, "Time by script line")));
  assert.ok(shares > 50 && shares < 102, `the lines have ${shares}% of the run`);

  await goTo(page, "Comparison");
  await shows(rowsOf(page, "Call by call"), "with 2,000 inner calls");
  assert.equal(await rowsOf(page, "Call by call").count(), 1);
  assert.equal(await rowsOf(page, "By kernel and size").count(), 1);
  await page.getByRole("button", { name: "2,000 inner calls" }).click();
  await shows(rowsOf(page, "By kernel and size").nth(1), /matmul 60×60×60.*2,000 calls/s);
});

const launcher = process.env.MPI_LAUNCHER;

test("the ranks of a job have one row for a call, with their shares", { skip: !launcher }, async () => {
  machine.write("job.ash", "forge loss() { yield exp(random_normal()); }\nestimate(4e8, 1, loss);\n");
  const settings = { PYRE_MPI: "on", PYRE_TRACE: "job.jsonl", PYRE_THREADS: "1", PYRE_TARGETS: "cpu,mpi" };
  const { status, stderr } = spawnSync(launcher ?? "", ["-n", "2", program("ashvm"), "job.ash"], {
    cwd: machine.folder,
    env: { ...machine.environment, ...settings },
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(readFileSync(machine.path("job.rank0.jsonl"), "utf8"), /"reason":"a GPU/);
  const page = await report("job.rank0", "job.rank1");
  await page.getByLabel("Run").selectOption("1");
  await shows(region(page, "Time by kernel"), /loss\(\) in estimate\s+job\.ash:1/);
  await goTo(page, "Comparison");
  await shows(rowsOf(page, "Call by call"), /^loss\(\) in estimate\s+job\.ash:2/);
  const shares = percentages(await textOf(page, "Call by call"));
  assert.equal(shares.length, 2);
  assert.ok(Math.abs(total(shares) - 100) <= 1, String(shares));
  await assertFits(page, "ranks", ["comparison"]);
});
