// The server by itself: who gets in, what is refused, and the life of its jobs.
import assert from "node:assert/strict";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  symlinkSync,
} from "node:fs";
import { request, type IncomingMessage } from "node:http";
import { connect } from "node:net";
import { join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { buildFolder, eventually, Machine, program, type Served } from "./machine";

const machine = new Machine();
after(() => machine.dispose());

async function send(port: number, path: string, headers: Record<string, string> = {}, body?: string) {
  const sent = request({
    host: "127.0.0.1",
    port,
    path,
    headers,
    method: body === undefined ? "GET" : "POST",
  });
  const [response]: IncomingMessage[] = await once(sent.end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const pathOf = (url: string) => url.slice(url.indexOf("/?"));

async function enter({ url, port }: Served) {
  const cookie = (await send(port, pathOf(url))).headers["set-cookie"]?.[0].split(";")[0] ?? "";
  const ask = (path: string, body?: string, headers = {}) => send(port, path, { cookie, ...headers }, body);
  const json = async (path: string) => JSON.parse((await ask(path)).body);
  const ended = () =>
    eventually("the job has ended", async () => {
      const report = await json("/api/job");
      return !report.job.running && report;
    });
  return { cookie, ask, json, ended };
}

const served = await machine.serve();
const { cookie, ask, json, ended } = await enter(served);
const { port } = served;

const quickly = { "max-work": 13, ops: "mc", targets: "cpu:1" };
const forever = JSON.stringify({
  command: "train",
  options: { ...quickly, forever: true, "round-pause": 0 },
});

function childrenOf({ child: { pid } }: Served) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.flatMap(
    (id) => readFileSync(`/proc/${pid}/task/${id}/children`, "utf8").match(/\d+/g) ?? [],
  );
}

function isAlive(pid: string) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("only the token opens the door, and it leaves a strict cookie", async () => {
  for (const path of [
    "/",
    "/app.js",
    "/api/state",
    "/api/history",
    "/api/stamp",
    "/api/job",
    "/?token=",
    "/?token=00",
  ])
    assert.equal((await send(port, path)).status, 401, path);
  assert.equal((await send(port, "/api/job", {}, forever)).status, 401);
  assert.equal((await send(port, "/api/state", { cookie: `${cookie.slice(0, -1)}x` })).status, 401);
  const { status, headers } = await send(port, pathOf(served.url));
  assert.equal(status, 200);
  assert.match(String(headers["set-cookie"]), /HttpOnly; SameSite=Strict/);
  assert.match(String(headers["content-security-policy"]), /default-src 'none'.*frame-ancestors 'none'/);
  assert.equal((await ask("/api/state", undefined, { cookie: `other=1; ${cookie}` })).status, 200);
});

test("another Host or Origin is refused, even with the cookie", async () => {
  for (const host of ["site.invalid", `site.invalid:${port}`, `127.0.0.1.site.invalid:${port}`, "127.0.0.1"])
    assert.equal((await ask("/api/state", undefined, { host })).status, 403, host);
  for (const origin of ["http://site.invalid", "null", `http://127.0.0.1:${port + 1}`])
    assert.equal((await ask("/api/job/stop", "", { origin })).status, 403, origin);
  const local = { host: `localhost:${port}`, origin: `http://localhost:${port}` };
  assert.equal((await ask("/api/job/stop", "", local)).status, 200);
});

test("no path leads outside the site", async () => {
  machine.write("secret.txt", "secret");
  const upwards = relative(join(buildFolder, "share/pyre"), machine.path("secret.txt"));
  for (const path of [
    `/${upwards}`,
    `/${upwards.replaceAll("..", "%2e%2e")}`,
    `/${machine.path("secret.txt")}`,
    "/app.js%00",
  ])
    assert.equal((await ask(path)).status, 404, path);
});

test("oversized and malformed requests are refused, and the server goes on", async () => {
  const head = `Host: 127.0.0.1:${port}\r\nCookie: ${cookie}\r\n`;
  const cases: [string, number][] = [
    ["nonsense\r\n\r\n", 400],
    [`GET /${"a".repeat(9000)} HTTP/1.1\r\n${head}\r\n`, 414],
    [`GET / HTTP/1.1\r\n${head}${"Filler: 1\r\n".repeat(20_000)}\r\n`, 400],
    [`GET /api/job?since=-1 HTTP/1.1\r\n${head}\r\n`, 400],
    [`POST /api/job HTTP/1.1\r\n${head}Content-Length: 100000\r\n\r\n${" ".repeat(100_000)}`, 413],
    [`POST /api/job HTTP/1.1\r\n${head}Content-Length: -1\r\n\r\n`, 400],
    [`POST /api/job HTTP/1.1\r\n${head}Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n`, 400],
    [`POST /api/job/stop HTTP/1.1\r\n${head}\r\n`, 200],
    [`GET /app.css HTTP/1.1\r\n${head}Range: bytes=9999999-,0-1\r\n\r\n`, 200],
  ];
  for (const [bytes, status] of cases) {
    const socket = connect(port, "127.0.0.1");
    socket.write(bytes);
    assert.match(await text(socket), new RegExp(`^HTTP/1.1 ${status} `), bytes.slice(0, 60));
  }
});

test("a job takes only known commands and options, with plain values", async () => {
  const train = (options: object) => JSON.stringify({ command: "train", options });
  const bodies = ["", "[", "[]", '{"command":"forget"}', '{"command":"train","more":1}', "[".repeat(4000)];
  const options = [{ html: "x" }, { ops: "mc; true" }, { ops: "--reset" }, { step: [1] }, { reset: "yes" }];
  for (const body of [...bodies, ...options.map(train)])
    assert.equal((await ask("/api/job", body)).status, 400, body);

  assert.equal((await ask("/api/job", train({ step: 99 }))).status, 200);
  const { job } = await ended();
  assert.equal(job.status, 2);
  assert.match(job.failure, /'99' is not a whole number from 1 to 12/);
});

test("a job's events come once each, and what it learns changes the stamps", async () => {
  const [stamps, { next }] = [await json("/api/stamp"), await json("/api/job")];
  await ask("/api/job", JSON.stringify({ command: "train", options: quickly }));
  const report = await ended();
  assert.equal(report.job.status, 0);
  assert.equal(report.next, next + report.events.length);
  assert.deepEqual((await json(`/api/job?since=${report.next - 1}`)).events, report.events.slice(-1));
  assert.deepEqual((await json(`/api/job?since=${report.next}`)).events, []);
  assert.equal(report.events.at(-1).event, "train");

  const now = await json("/api/stamp");
  for (const name of ["state", "history", "job"]) assert.notEqual(now[name], stamps[name], name);
  assert.deepEqual(await json("/api/stamp"), now);
  const state = await json("/api/state");
  const info = JSON.parse(machine.run(["pyre", "info", "--json"]));
  const times = (rates: { seconds: number }[]) => rates.map(({ seconds }) => seconds);
  assert.deepEqual(
    times(state.kernels.find(({ op }: { op: string }) => op === "mc").rates),
    times(info.rates),
  );
  assert.equal(state.check.cases.length, report.job.counts.case);
});

test("damaged and newer records are passed over", async () => {
  const before = await json("/api/history");
  appendFileSync(
    machine.path("history.jsonl"),
    `{"version":2}\n[1]\n${"[".repeat(100_000)}\n{"version":1,"ti`,
  );
  machine.write("verify.json", "\0\0");
  assert.deepEqual(await json("/api/history"), before);
  assert.equal((await json("/api/state")).verify, null);
});

test("one job runs at a time, keeps a bounded log, and stops on request", async () => {
  const { next } = await json("/api/job");
  assert.equal((await ask("/api/job", forever)).status, 200);
  assert.equal((await ask("/api/job", forever)).status, 409);
  await eventually(
    "the log has overflowed",
    async () => (await json("/api/job?since=999999")).next > next + 2100,
  );
  await ask("/api/job/stop", "");
  const { job, events } = await ended();
  assert.deepEqual([job.stopped, job.status, job.failure, events.length], [true, 143, "", 2000]);
  assert.equal(events.at(-1).event, "stopped");
  assert.ok(job.counts.case + job.counts.probe + job.counts.round > 2000);
});

for (const [signal, status] of [
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", null],
] as const) {
  test(`a job ends with the server on ${signal}`, async () => {
    const own = await machine.serve();
    await (await enter(own)).ask("/api/job", forever);
    const child = await eventually("the job has started", () => childrenOf(own)[0]);
    assert.equal(await own.stop(signal), status);
    await eventually("the job is gone", () => !isAlive(child));
  });
}

test("a taken port is an error, and so is a senseless variable", () => {
  const taken = machine.attempt(["pyre", "dashboard", "--no-open", "--port", String(port)]);
  assert.equal(taken.status, 1);
  assert.match(taken.stderr, new RegExp(`port ${port} is already in use.*--port`));
  const senseless = machine.attempt(["pyre", "dashboard", "--no-open", "--port", "0"], { PYRE_ISA: "mmx" });
  assert.equal(senseless.status, 1);
  assert.match(senseless.stderr, /PYRE_ISA is 'mmx'/);
});

test("the browser gets a link that works once, since others can read its command line", async () => {
  const BROWSER = machine.write("browser", '#!/bin/sh\necho "$1" > link.new && mv link.new link\n', 0o755);
  const own = await machine.serve([], { BROWSER });
  await eventually("the browser was started", () => existsSync(machine.path("link")));
  const path = pathOf(readFileSync(machine.path("link"), "utf8").trim());
  assert.equal((await send(own.port, path)).status, 200);
  assert.equal((await send(own.port, path)).status, 401);
  assert.equal((await send(own.port, pathOf(served.url))).status, 401);
});

test("a build without the front end says what it lacks", () => {
  mkdirSync(machine.path("bare/bin"), { recursive: true });
  cpSync(program("pyre"), machine.path("bare/bin/pyre"));
  symlinkSync(join(buildFolder, "lib"), machine.path("bare/lib"));
  const bare = relative(program("."), machine.path("bare/bin/pyre"));
  machine.write("run.jsonl", '{"event":"trace","version":1}\n');
  for (const words of [
    ["dashboard", "--port", "0"],
    ["report", "run.jsonl"],
    ["verify", "--html", "matrix.html"],
  ]) {
    const { status, stderr } = machine.attempt([bare, ...words]);
    assert.equal(status, 1);
    assert.match(stderr, /needs the front end.*Node\.js/);
  }
  machine.run([bare, "report", "run.jsonl", "--chrome", "run.json"]);
});

test("the records of a release are served whole", async () => {
  const released = join(process.env.ASH_SOURCE_DIR ?? "", "tests/released/fd0ef88");
  const recordsIn = (name: string) =>
    readFileSync(join(released, name), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line) as unknown);
  const own = new Machine();
  after(() => own.dispose());
  for (const name of ["history.jsonl", "recent.jsonl", "check.json", "verify.json"])
    cpSync(join(released, name), own.path(name));
  const visitor = await enter(await own.serve());
  const state = await visitor.json("/api/state");
  assert.deepEqual((await visitor.json("/api/history")).history, recordsIn("history.jsonl"));
  assert.deepEqual(state.recent, recordsIn("recent.jsonl"));
  assert.deepEqual([state.check, state.verify], [...recordsIn("check.json"), ...recordsIn("verify.json")]);
});
