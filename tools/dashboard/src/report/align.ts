// Lines the calls of several runs up: the nth call of one function and size meets the nth in every other run.
// Calls that a function made are only summed, under the call that ran it.
import { entry, range } from "../ui/numbers";
import { calleesOf, identify, type Callee } from "./functions";
import type { Run } from "./run";
import { totalsOf } from "./totals";

/** Times differ if one is this much longer, in ratio and in nanoseconds. */
export const timeRatio = 1.25;
export const timeGap = 10_000;

export const differences = { target: 1, time: 2, presence: 4 };

export interface Group {
  /** As in the first run that has it. */
  run: Run;
  callee: Callee;
  shape: string;
  /** By run. */
  calls: number[];
  ns: number[];
  targets: Set<string>[];
  /** Its lines, in order. */
  lines: number[];
  inner: Map<string, Group>;
  outer?: Group;
}

export const timesDiffer = (a: number, b: number) =>
  Math.max(a, b) > timeRatio * Math.min(a, b) && Math.abs(a - b) > timeGap;

export function align(runs: Run[]) {
  const identities = identify(runs);
  const groups = new Map<string, Group>();
  let length = 0;
  const linesByRow = runs.map((run, side) => {
    const { calls, strings } = run;
    const [shapes, lengths, targets] = (["shape", "ns", "target"] as const).map((name) => calls.column(name));
    const { ofRow } = calleesOf(run);
    const { outermost } = totalsOf(run);
    const groupOf = (row: number, outer?: Group) => {
      const [callee, shape] = [ofRow[row], strings[shapes[row]]];
      const zeros = () => runs.map(() => 0);
      return entry<string, Group>(outer?.inner ?? groups, `${identities.get(callee)} ${shape}`, () => ({
        run,
        callee,
        shape,
        calls: zeros(),
        ns: zeros(),
        targets: runs.map(() => new Set<string>()),
        lines: [],
        inner: new Map(),
        outer,
      }));
    };
    return new Int32Array(calls.length).map((_, row) => {
      const group = groupOf(row, outermost[row] === row ? undefined : groupOf(outermost[row]));
      group.ns[side] += lengths[row];
      group.targets[side].add(strings[targets[row]]);
      const nth = group.calls[side]++;
      return group.outer ? -1 : (group.lines[nth] ??= length++);
    });
  });

  /** For each run and line, the row of its call, or -1. */
  const rows = linesByRow.map((lines) => {
    const own = new Int32Array(length).fill(-1);
    lines.forEach((line, row) => line >= 0 && (own[line] = row));
    return own;
  });
  const times = runs.map(({ calls }) => calls.column("ns"));
  const targets = runs.map(({ calls }) => calls.column("target"));
  const marks = new Uint8Array(length);
  for (let side = 1; side < runs.length; side++) {
    for (let line = 0; line < length; line++) {
      const [first, other] = [rows[0][line], rows[side][line]];
      if (first < 0 || other < 0) {
        marks[line] |= differences.presence;
        continue;
      }
      if (runs[0].strings[targets[0][first]] !== runs[side].strings[targets[side][other]])
        marks[line] |= differences.target;
      if (timesDiffer(times[0][first], times[side][other])) marks[line] |= differences.time;
    }
  }
  return {
    groups: [...groups.values()],
    rows,
    linesWith: (mark: number) => range(length).filter((line) => !mark || marks[line] & mark),
  };
}
