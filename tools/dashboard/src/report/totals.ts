// Where a run's time went: by script line, kernel and device.
import { entry } from "../ui/numbers";
import { placeKey, placeOfKey, type Run } from "./run";

export interface LineTotal {
  file: number;
  line: number;
  calls: number;
  /** In its compute calls, exactly, and in the script's own code, by sampling. */
  compute: number;
  script: number;
}

export interface KernelTotal {
  op: string;
  calls: number;
  ns: number;
  longest: number;
  longestRow: number;
  byTarget: Map<string, number>;
}

export interface DeviceTotal {
  id: string;
  pieces: number;
  work: number;
  transfers: number;
  bytes: number;
  warmup: number;
}

function add(run: Run) {
  const { calls, pieces, transfers, strings, cutCalls } = run;
  const lines = new Map<number, LineTotal>();
  const kernels = new Map<string, KernelTotal>();
  const devices = new Map<string, DeviceTotal>();
  const lineAt = (key: number) =>
    entry(lines, key, () => ({ ...placeOfKey(key), calls: 0, compute: 0, script: 0 }));
  const device = (id: string) =>
    entry(devices, id, () => ({ id, pieces: 0, work: 0, transfers: 0, bytes: 0, warmup: 0 }));
  const work = (id: string, ns: number) => {
    const total = device(id);
    total.pieces++;
    total.work += ns;
  };

  const [ids, lengths, ops, targets, files, numbers] = (
    ["id", "ns", "op", "target", "file", "line"] as const
  ).map((name) => calls.column(name));
  const within = calls.column("within");
  let compute = 0;
  for (let row = 0; row < calls.length; row++) {
    const ns = lengths[row];
    const op = strings[ops[row]];
    const target = strings[targets[row]];
    const kernel = entry(kernels, op, () => ({
      op,
      calls: 0,
      ns: 0,
      longest: -1,
      longestRow: 0,
      byTarget: new Map(),
    }));
    if (Number.isNaN(within[row])) compute += ns;
    kernel.calls++;
    kernel.ns += ns;
    kernel.byTarget.set(target, (kernel.byTarget.get(target) ?? 0) + ns);
    if (ns > kernel.longest) Object.assign(kernel, { longest: ns, longestRow: row });
    if (!cutCalls.has(ids[row])) work(target, ns);
    const key = placeKey(files[row], numbers[row]);
    if (Number.isNaN(key)) continue;
    const line = lineAt(key);
    line.calls++;
    line.compute += ns;
  }
  for (const { file, line, ns } of run.lineTimes) lineAt(placeKey(file, line)).script += ns;

  const pieceLengths = pieces.column("ns");
  pieces.column("target").forEach((target, row) => work(strings[target], pieceLengths[row]));
  const [copyLengths, copyBytes] = [transfers.column("ns"), transfers.column("bytes")];
  transfers.column("target").forEach((target, row) => {
    device(strings[target]).transfers += copyLengths[row];
    device(strings[target]).bytes += copyBytes[row] || 0;
  });
  for (const { target, ns } of run.warmups.rows()) device(target).warmup += ns;

  return {
    compute,
    lines,
    kernels: [...kernels.values()].sort((a, b) => b.ns - a.ns),
    devices: [...devices.values()].sort((a, b) => b.work - a.work),
  };
}

const known = new Map<Run, ReturnType<typeof add>>();

export const totalsOf = (run: Run) => entry(known, run, () => add(run));
