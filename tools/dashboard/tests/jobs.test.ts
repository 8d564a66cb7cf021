// The dashboard follows what really happens to jobs, profiles and the server.
import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertFits, goTo, open, region, rowsOf, shows } from "./browser";
import { Machine } from "./machine";

const machine = new Machine();
after(() => machine.dispose());
const served = await machine.serve();
const page = await open(served.url);
const main = page.getByRole("main");
const button = (name: string) => page.getByRole("button", { name, exact: true });
const example = (name: string) => join(process.env.ASH_SOURCE_DIR ?? "", "examples", name);

const post = (request: object) =>
  page.evaluate(
    (body) => fetch("/api/job", { method: "POST", body }).then(({ status }) => status),
    JSON.stringify(request),
  );

test("the address without its token is a page that says how to get the link", async () => {
  const stranger = await open(new URL("/", served.url).href);
  await shows(stranger.locator("body"), /needs its token.*pyre dashboard printed/s);
});

test("calls and charts name their script, function and line", async () => {
  const old = { version: 1, time: 1e9, program: "older", op: "mc", shape: "1", target: "cpu", reason: "" };
  appendFileSync(machine.path("recent.jsonl"), `${JSON.stringify(old)}\n`);
  machine.run(["ashvm", example("asian_option.ash"), "100000"]);
  machine.write(
    "mixed.ash",
    `matrix_mul([[1, 2]], [3, 4]);
estimate(5000, 1, forge() {
    given random() < 0.1 { upper("a"); }
    yield random();
});
sensitivities(5000, 1, 2, forge(x) { yield x * random(); });`,
  );
  machine.run(["ashvm", "mixed.ash"], { PYRE_KERNELS: "always" });
  const calls = rowsOf(page, "Latest calls");
  await shows(calls, /mixed\.ash\s+forge\(x\) on line 6\s+mixed\.ash:6, in sensitivities/);
  await shows(
    calls,
    /mixed\.ash:2, in estimate.*\d+ of \d+ samples .* host, because of mixed\.ash:3: .*upper/s,
  );
  await shows(calls, /mixed\.ash\s+matmul\s+mixed\.ash:1\s+1×2×1\s+cpu:1/);
  await shows(calls, /asian_option\.ash\s+discounted_payoff\(\)\s+asian_option\.ash:13, in monte_carlo_risk/);
  await shows(calls.last(), /2001.*older/s);
  assert.match(machine.run(["ashvm", "--pyre-info"]), /discounted_payoff\(\) at asian_option\.ash:13/);

  await goTo(page, "Performance");
  await shows(
    region(page, "discounted_payoff()"),
    /asian_option\.ash:13.*[\d.]+ times as fast as ordinary calls/s,
  );
  await assertFits(page, "named", ["overview", "performance", "devices"]);
});

test("a form keeps its values, and a double click starts one job", async () => {
  await goTo(page, "Training");
  await button("Custom").click();
  await page.getByLabel("Largest work").fill("14");
  await page.getByLabel("Rest after each probe").fill("60000");
  await page.getByLabel("Forget everything first").check();
  await goTo(page, "History");
  await goTo(page, "Training");
  await shows(page.locator("form code"), "pyre train --max-work 14 --pause 60000 --reset");

  await page.getByLabel("Forget everything first").uncheck();
  await button("Start training").dblclick();
  await button("Stop").click();
  await shows(region(page, "The latest job"), "Stopped.");
  assert.equal(await page.getByRole("alert").count(), 0);
  assert.equal(await page.evaluate(async () => (await (await fetch("/api/job")).json()).job.id), 1);
});

test("training from nothing leaves the old profile until the new one is whole", async () => {
  const kernels = readFileSync(machine.path("profile.txt.kernels"), "utf8");
  page.once("dialog", (question) => void question.accept());
  await page.getByLabel("Forget everything first").check();
  await button("Start training").click();
  await shows(region(page, "Running job"), "probing");
  await button("Stop").click();
  await shows(region(page, "The latest job"), "Stopped. Nothing was saved, and the profile is as it was.");
  assert.equal(readFileSync(machine.path("profile.txt.kernels"), "utf8"), kernels);
  assert.match(readFileSync(machine.path("profile.txt"), "utf8"), /^rate matmul 1 2 1 /m);
});

test("a stop after a kept round is in History, and looking for devices leaves the verdict", async () => {
  await post({ command: "train", options: { auto: true, ops: "mc", "max-work": 13, pause: 60 } });
  await shows(rowsOf(page, "Rounds"), "Kept");
  await button("Stop").click();
  await shows(region(page, "The latest job"), /Stopped\. .*(was|were) kept/);
  await goTo(page, "History");
  await shows(rowsOf(page, "All runs"), "train, auto, normal, stopped");

  await goTo(page, "Devices");
  await Promise.all([page.waitForResponse("**/api/job"), button("Look again").click()]);
  await page.reload();
  await goTo(page, "Training");
  await shows(region(page, "The latest job"), /Stopped\. .*(was|were) kept/);
});

test("scores go with the profile that earned them", async () => {
  await goTo(page, "Overview");
  const score = page.getByRole("group", { name: "Right picks", exact: true });
  await shows(score, "%");
  machine.run(["pyre", "forget"]);
  await shows(score, "Not scored yet");
  await goTo(page, "History");
  await shows(rowsOf(page, "All runs").first(), "Forgot everything");
});

test("a job that fails, or cannot save, says so on the page that is open", async () => {
  await post({ command: "train", options: { step: 99 } });
  await shows(page.getByRole("alert"), /Training: .*'99' is not a whole number/);
  await button("Dismiss").click();
  assert.equal(await page.getByRole("alert").count(), 0);

  mkdirSync(machine.path("verify.json"));
  await goTo(page, "Support");
  await post({ command: "verify", options: { ops: "mc", "max-work": 12 } });
  await shows(page.getByRole("alert"), /Verifying: cannot save .*verify\.json/);
  rmdirSync(machine.path("verify.json"));
});

test("the matrix is blank where nothing was meant to run, and says that a verify was partial", async () => {
  machine.run(["pyre", "verify", "--ops", "mc", "--max-work", "12"]);
  // A case for one target alone, as those of lower instruction sets are. Compiling them would take long.
  const record = JSON.parse(readFileSync(machine.path("verify.json"), "utf8"));
  record.cells.push({ ...record.cells[0], case: "1, with avx2" });
  machine.write("verify.json", JSON.stringify(record));
  await shows(rowsOf(page, "Support matrix"), "with avx2");
  await shows(main, "This verify was partial");
  await shows(page.getByRole("group", { name: "Skipped" }), /^Skipped\s+0/);
  assert.equal(await page.getByRole("button", { name: /: skipped$/ }).count(), 0);
  assert.equal(await rowsOf(page, "Support matrix").getByRole("button").count(), record.cells.length);
});

test("a job's timer stops when the server ends", async () => {
  await goTo(page, "Training");
  await post({ command: "train", options: { pause: 60000 } });
  await region(page, "This job").waitFor();
  await served.stop("SIGKILL");
  await shows(region(page, "The latest job"), /Ended.*The server went away while it ran/s);
  assert.equal(await region(page, "Running job").count(), 0);
});
