// The report of real traces, in a browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertFits, assertUnharmed, goTo, open, region, rowsOf, settled, shows } from "./browser";
import { hostile, Machine } from "./machine";

const machine = new Machine({ PYRE_KERNELS: "always" });
after(() => machine.dispose());

const script = `forge payoff(x) {
    local grown = x * 1.05;
    yield grown / 3;
}
forge chatty(x) {
    say x; // ${hostile}
    yield x;
}
local a = map(range(96), forge(i) { yield map(range(96), forge(j) { yield i + j; }); });
each round in range(40) { matrix_mul(a, a); }
parallel_map(range(200000), payoff);
parallel_map([1], chatty);
monte_carlo_risk(num(argv()[1]), 0.5);
attempt { say a[100]; } handle (e) { raise ${JSON.stringify(hostile)}; }
`;
machine.write("model.ash", script);
for (const [name, target, samples] of [
  ["one", "cpu:1", "30000000"],
  ["all", "cpu:all", "1000"],
]) {
  const environment = { PYRE_TRACE: `${name}.jsonl`, PYRE_TARGETS: target };
  const { stderr } = machine.attempt(["ashvm", "--jit=always", "model.ash", samples], environment);
  assert.ok(stderr.includes(`error: ${hostile}`), stderr);
}

function report(name: string, traces: string[]) {
  machine.run(["pyre", "report", ...traces, "-o", name]);
  return open(pathToFileURL(machine.path(name)).href);
}

const traceText = (name: string) => readFileSync(machine.path(name), "utf8");

const page = await report("one.html", ["one.jsonl"]);
const pane = (title: string) => page.getByRole("region", { name: title, exact: true });
const source = pane("Ash source: model.ash");

test("the summary gives time by line, kernel and device, and what was not compiled", async () => {
  await shows(rowsOf(page, "Time by script line"), /model\.ash:10\s+each round.*\s+40\s/);
  await shows(rowsOf(page, "Time by kernel"), /matmul\s+40\s/);
  await shows(rowsOf(page, "Time by kernel"), /payoff\(x\) in parallel_map\s+model\.ash:1\s+1\s/);
  await shows(rowsOf(page, "Time by device"), "cpu:1");
  await shows(rowsOf(page, "Compiling"), /payoff\(x\)\s+model\.ash:1\s+kernel for cpu\s+miss/);
  await shows(rowsOf(page, "Not compiled"), /chatty\(x\)\s+model\.ash:6\s+a kernel\s+\S/);
  await shows(rowsOf(page, "Failures and fallbacks"), hostile);
  await shows(page.getByRole("group", { name: "In compute calls" }), "43 calls");
  await assertUnharmed(page);
});

test("the timeline zooms and pans by keys, wheel and drag", async () => {
  await goTo(page, "Timeline");
  await shows(page.getByRole("list", { name: "Tracks" }), /Calls\s+cpu:1\s+host\s+Compilers\s+Memory/);
  const canvas = page.getByRole("application");
  const seen = async () => {
    await settled(page);
    const picture = await canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
    const [length, from] = (await page.getByRole("note", { name: "Shown" }).innerText()).split(" from ");
    return { picture, length, from };
  };
  const whole = await seen();
  await page.keyboard.press("+");
  const zoomed = await seen();
  assert.ok(zoomed.length !== whole.length && zoomed.picture !== whole.picture);
  await page.keyboard.press("ArrowRight");
  const panned = await seen();
  assert.ok(panned.length === zoomed.length && panned.from !== zoomed.from);
  await canvas.dragTo(canvas, { sourcePosition: { x: 200, y: 10 }, targetPosition: { x: 600, y: 10 } });
  assert.notEqual((await seen()).from, panned.from);
  await page.mouse.wheel(0, -300);
  await page.waitForFunction(
    (old) => !document.querySelector("[role=note]")?.textContent?.startsWith(old),
    zoomed.length,
  );
  await page.keyboard.press("0");
  assert.deepEqual(await seen(), whole);
});

test("a call is found by search or by a click, and opens its predictions, its reason and its line", async () => {
  await page.keyboard.press("/");
  await page.keyboard.type("matmul model.ash:10");
  await shows(page.getByRole("status", { name: "Matches" }), "40 matches");
  await page.keyboard.press("Shift+Enter");
  await shows(page.getByRole("status", { name: "Matches" }), "40 of 40");
  const detail = region(page, "matmul 96×96×96");
  await shows(
    detail,
    /Call 40 .*Took\s+[\d.]+ [µm]s\s+Predicted\s+[\d.]+ [µm]s, off by.*Why\s+the only candidate/s,
  );
  await shows(rowsOf(page, "Predictions"), /cpu:1\s+[\d.]+ [µm]s\s+Ran here/);

  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await detail.waitFor({ state: "detached" });
  const canvas = page.getByRole("application");
  await canvas.click({ position: { x: ((await canvas.boundingBox())?.width ?? 0) / 2, y: 46 } });
  await shows(detail, "Call 40 ");
  await detail.getByRole("link", { name: "model.ash:10" }).click();
  await shows(source.locator(".lit"), "each round in range(40)");
});

test("pointing at a line lights up its counterparts in every stage", async () => {
  await goTo(page, "Code");
  await source.getByText("yield grown").hover();
  for (const title of ["Bytecode", "Kernel IR", "LLVM IR", "LLVM IR, optimised", "Assembly"])
    await pane(title).locator(".lit").first().waitFor();
  await shows(pane("Kernel IR").locator(".lit"), /div/i);
  await pane("Kernel IR").getByText(/mul/i).hover();
  await shows(source.locator(".lit"), "local grown");
  await source.getByText("local grown").click();
  await source.getByText("yield grown").hover();
  await pane("Kernel IR").getByText(/div/i).hover();
  await shows(source.locator(".pinned"), "local grown");
  await page.keyboard.press("ArrowDown");
  await shows(source.locator(".lit"), "yield grown");

  await page.keyboard.press("Escape");
  await source.getByText("local grown").hover();
  await shows(source.locator(".lit"), "local grown");

  await page.getByRole("button", { name: "LLVM IR, diff" }).click();
  await pane("LLVM IR, diff").locator(".removed, .added").first().waitFor();
  await page
    .getByLabel("Function, kernel or file")
    .selectOption({ label: "function: chatty(x) (model.ash:5)" });
  await shows(pane("Bytecode"), /; chatty\(x\).*Say/s);
  await shows(source, hostile);
  await assertUnharmed(page);
});

test("two runs are lined up, with other targets, other times and missing calls marked", async () => {
  await goTo(page, "Comparison");
  await shows(page.getByRole("main"), "takes two traces or more");
  const slowed = traceText("all.jsonl").replace(/("event":"call","id":2,.*?"ns":)\d+/, "$19000000000");
  machine.write("slowed.jsonl", slowed);
  const both = await report("both.html", ["one.jsonl", "slowed.jsonl"]);
  await goTo(both, "Comparison");
  await shows(
    rowsOf(both, "By kernel and size"),
    /matmul 96×96×96.*40 calls\s+cpu:1.*40 calls\s+cpu:all\s+\(another target\)/s,
  );
  await shows(rowsOf(both, "Call by call").nth(1), /model\.ash:10.*9 s.*× slower/s);
  await both.getByRole("button", { name: "Other target (41)" }).waitFor();
  await both.getByRole("button", { name: "Not in every run (2)" }).click();
  await shows(rowsOf(both, "Call by call"), /mc 30000000.*not called.*mc 1000\b.*not called/s);
  await assertFits(both, "report", ["summary", "timeline?item=0.call.40", "code", "comparison"]);
});

test("ranks are named and shown together, and damage is reported", async () => {
  const ranked = (name: string, rank: number) =>
    traceText(name).replace('"version":1,', `"version":1,"rank":${rank},"ranks":2,`);
  machine.write("0.jsonl", ranked("one.jsonl", 0));
  machine.write("1.jsonl", ranked("all.jsonl", 1).slice(0, -10));
  const ranks = await report("ranks.html", ["0.jsonl", "1.jsonl"]);
  await shows(
    ranks.getByRole("main"),
    /rank 0 of 2.*1 damaged line of 1\.jsonl was skipped.*has no last line/s,
  );
  await goTo(ranks, "Timeline");
  await shows(ranks.getByRole("list", { name: "Tracks" }), /rank 0.*cpu:1.*rank 1.*cpu:all/s);
});

test("a trace with nothing but its header has every page", async () => {
  machine.write("bare.jsonl", '{"event":"trace","version":1}\n');
  const bare = await report("bare.html", ["bare.jsonl"]);
  await shows(bare.getByRole("main"), "The program made no compute call");
  await assertFits(bare, "bare", ["summary", "timeline?item=0.call.5", "code?file=9&line=2", "comparison"]);
});
