// Where a run's time went: by script line, kernel and device. A call that a function makes is taken out of
// the call that ran that function, so that the shares add up.
import { entry } from "../ui/numbers";
import { calleesOf, type Callee } from "./functions";
import { placeKey, placeOfKey, unknownTarget, type Run } from "./run";

export interface LineTotal {
  file: number;
  line: number;
  calls: number;
  /** In its compute calls, exactly, and in the script's own code, by sampling. */
  compute: number;
  script: number;
}

export interface KernelTotal {
  callee: Callee;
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

/** For each call: the row of the outermost one around it, or its own; and the time and number of those in it. */
function nesting({ calls }: Run) {
  const [ids, within, lengths] = (["id", "within", "ns"] as const).map((name) => calls.column(name));
  const outerIds = new Set(within);
  const rowOfId = new Map<number, number>();
  ids.forEach((id, row) => outerIds.has(id) && rowOfId.set(id, row));
  const outermost = new Uint32Array(calls.length);
  const [innerTime, innerCalls] = [new Float64Array(calls.length), new Uint32Array(calls.length)];
  // A call is written when it ends, and so after those in it.
  for (let row = calls.length - 1; row >= 0; row--) {
    const outer = rowOfId.get(within[row]) ?? -1;
    outermost[row] = outer > row ? outermost[outer] : row;
    if (outer <= row) continue;
    innerTime[outer] += lengths[row];
    innerCalls[outermost[row]]++;
  }
  return { outermost, innerTime, innerCalls };
}

function add(run: Run) {
  const { calls, pieces, transfers, strings, cutCalls } = run;
  const lines = new Map<number, LineTotal>();
  const kernels = new Map<Callee, KernelTotal>();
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

  const [ids, lengths, targets, files, numbers] = (["id", "ns", "target", "file", "line"] as const).map(
    (name) => calls.column(name),
  );
  const { outermost, innerTime, innerCalls } = nesting(run);
  const { ofRow } = calleesOf(run);
  let compute = 0;
  for (let row = 0; row < calls.length; row++) {
    const ns = Math.max(0, lengths[row] - innerTime[row]);
    const [callee, target] = [ofRow[row], strings[targets[row]]];
    const kernel = entry(kernels, callee, () => ({
      callee,
      calls: 0,
      ns: 0,
      longest: -1,
      longestRow: 0,
      byTarget: new Map(),
    }));
    compute += ns;
    kernel.calls++;
    kernel.ns += ns;
    kernel.byTarget.set(target, (kernel.byTarget.get(target) ?? 0) + ns);
    if (ns > kernel.longest) Object.assign(kernel, { longest: ns, longestRow: row });
    if (cutCalls.has(ids[row]) && innerTime[row] > 0) device("host").work -= innerTime[row];
    else if (!cutCalls.has(ids[row]) && target !== unknownTarget) work(target, ns);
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
    outermost,
    innerCalls,
    lines,
    kernels: [...kernels.values()].sort((a, b) => b.ns - a.ns),
    devices: [...devices.values()].sort((a, b) => b.work - a.work),
  };
}

const known = new Map<Run, ReturnType<typeof add>>();

export const totalsOf = (run: Run) => entry(known, run, () => add(run));
