// A machine with a profile of its own, on which the built programs run as a user runs them.
import assert from "node:assert/strict";
import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

export type Environment = Record<string, string>;

export const buildFolder = process.env.ASH_BUILD_DIR ?? "";
export const program = (name: string) => join(buildFolder, "bin", name);

/** Markup that does harm unless it is shown as text. */
export const hostile = `</script><img src=x onerror="window.harmed=1">`;

export interface Served {
  child: ChildProcess;
  url: string;
  port: number;
  /** Gives the exit status. */
  stop: (signal?: NodeJS.Signals) => Promise<number | null>;
}

export class Machine {
  readonly folder = mkdtempSync(join(tmpdir(), "pyre-"));
  readonly environment: NodeJS.ProcessEnv;
  private readonly children: ChildProcess[] = [];

  constructor(environment: Environment = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PYRE_"));
    this.environment = {
      ...Object.fromEntries(inherited),
      PYRE_PROFILE: this.path("profile.txt"),
      PYRE_TARGETS: "cpu",
      PYRE_THREADS: "2",
      OMP_WAIT_POLICY: "passive",
      ...environment,
    };
  }

  path(name: string) {
    return join(this.folder, name);
  }

  write(name: string, contents: string, mode?: number) {
    writeFileSync(this.path(name), contents, { mode });
    return this.path(name);
  }

  attempt([name, ...words]: string[], environment: Environment = {}) {
    const env = { ...this.environment, ...environment };
    return spawnSync(program(name), words, { cwd: this.folder, env, encoding: "utf8", timeout: 120_000 });
  }

  run(words: string[], environment: Environment = {}) {
    const { status, stdout, stderr } = this.attempt(words, environment);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  start([name, ...words]: string[], environment: Environment = {}) {
    const env = { ...this.environment, ...environment };
    const child = spawn(program(name), words, { cwd: this.folder, env, stdio: ["pipe", "pipe", "inherit"] });
    this.children.push(child);
    return child;
  }

  async serve(words = ["--no-open"], environment: Environment = {}): Promise<Served> {
    const child = this.start(["pyre", "dashboard", "--port", "0", "--json", ...words], environment);
    const [line] = await once(createInterface(child.stdout), "line");
    const { event, url, port } = JSON.parse(line);
    assert.equal(event, "dashboard", line);
    const stop = async (signal: NodeJS.Signals = "SIGINT") => {
      child.kill(signal);
      return (await once(child, "exit"))[0];
    };
    return { child, url, port, stop };
  }

  async dispose() {
    for (const child of this.children) if (child.kill("SIGKILL")) await once(child, "exit");
    rmSync(this.folder, { recursive: true, maxRetries: 5 });
  }
}

/** Gives the first answer that is true, and fails after half a minute without one. */
export async function eventually<T>(what: string, probe: () => T | Promise<T>) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(25)) {
    const answer = await probe();
    if (answer) return answer;
  }
  return assert.fail(`gave up waiting until ${what}`);
}
