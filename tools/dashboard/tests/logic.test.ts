// The front end's own arithmetic, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Case, Job, JobEvent, State } from "../src/dashboard/api";
import { forecast } from "../src/dashboard/forecast";
import { absorb, emptyLog, mostKept } from "../src/dashboard/jobLog";
import { recommend } from "../src/dashboard/recommend";
import { diffLines } from "../src/report/listings";
import { danger, inkOn, palette } from "../src/ui/colours";
import { bytes, commandLine, duration } from "../src/ui/format";

test("a day of Forever keeps a bounded log, and the next job starts an empty one", () => {
  const job = { id: 1 } as Job;
  const others = ["probe", "case", "failure"].flatMap((event) => Array(30).fill({ event }));
  let log = emptyLog;
  for (let round = 1; round <= 86_400 / 20; round++)
    log = absorb(log, {
      job,
      search: null,
      next: round,
      events: [...others, { event: "round", round }] as JobEvent[],
    });
  assert.deepEqual(
    [log.probes, log.cases, log.rounds, log.failures].map(({ length }) => length),
    Array(4).fill(mostKept),
  );
  assert.equal(log.rounds.at(-1)?.round, 4320);
  assert.equal(absorb(log, { job: { id: 2 } as Job, search: null, next: 0, events: [] }).rounds.length, 0);
});

test("a forecast follows the trend, ever more slowly, and stays a percentage", () => {
  const [first, second, third] = forecast([16, 8, 4]);
  assert.ok(4 > first && first > second && second > third && first - second > second - third);
  for (const value of forecast([5, 5, 5])) assert.ok(Math.abs(value - 5) < 1e-9);
  for (const value of [...forecast([10, 50, 99]), ...forecast([90, 1, 0])])
    assert.ok(value >= 0 && value <= 100);
});

test("the recommendation goes to what is thin, then to what is weak, and else to a check", () => {
  const machine = (chaosSizes: number, cases: Partial<Case>[]) =>
    ({
      devices: [
        { id: "cpu:1", usable: true },
        { id: "cuda:0", usable: false },
      ],
      kernels: Object.entries({ matmul: 9, chaos: chaosSizes, mc: 9 }).map(([op, sizes]) => ({
        op,
        rates: Array(sizes).fill({ id: "cpu:1", samples: 3 }),
      })),
      check: { cases: cases.map((one) => ({ right: true, seconds: { a: 1 }, predicted: { a: 1 }, ...one })) },
    }) as State;
  const wrong = [{ op: "mc", right: false }, { op: "mc" }, { op: "matmul", predicted: { a: 2 } }];

  const thin = recommend(machine(2, wrong));
  assert.deepEqual(thin.reasons, ["chaos is known at only 2 sizes on cpu:1."]);
  assert.deepEqual(thin.request.options, { level: "normal", ops: "chaos" });
  const weak = recommend(machine(9, wrong));
  assert.match(weak.reasons.join(), /1 of 2 mc picks went wrong.*matmul were off by 100%/);
  assert.deepEqual(weak.request.options, { auto: true, ops: "mc,matmul" });
  assert.equal(recommend(machine(9, [{ op: "mc" }])).request.command, "check");
});

test("the diff of LLVM IR looks past renumbered values", () => {
  const lines = (...texts: string[]) => texts.map((text) => ({ text, place: 0 }));
  const diff = diffLines(
    lines("%1 = load", "%2 = add %1", "ret %2"),
    lines("%7 = add %6", "%8 = shl %7", "ret %8"),
  );
  assert.deepEqual(
    diff.map(({ text, change }) => `${change ?? "kept"} ${text}`),
    ["removed %1 = load", "kept %7 = add %6", "added %8 = shl %7", "kept ret %8"],
  );
});

test("quantities round into the next unit, and commands quote what a shell would read", () => {
  assert.deepEqual([999.7e-6, 1.234, 125, 7260, null].map(duration), [
    "1 ms",
    "1.23 s",
    "2 min 5 s",
    "2 h 1 min",
    "–",
  ]);
  assert.deepEqual([512, 3 << 20].map(bytes), ["512 B", "3 MiB"]);
  assert.equal(commandLine(["pyre", "cpu:1", "it's $x", ""]), "pyre cpu:1 'it'\\''s $x' ''");
});

test("a label on the timeline is black on a light colour, and white on a dark one", () => {
  assert.deepEqual([palette[0], danger, "#2a303b"].map(inkOn), ["#000", "#000", "#fff"]);
});
