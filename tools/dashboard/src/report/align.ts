// Lines the calls of several runs up: the nth call of one kernel and size meets the nth in every other run.
// Lines and hashes play no part, so that a script can be edited in between. Ranks each get their own share of
// a call, so for them the size plays no part either.
import { entry, range } from "../ui/numbers";
import { areRanks, type Run } from "./run";

/** Times differ if one is this much longer, in ratio and in nanoseconds. */
export const timeRatio = 1.25;
export const timeGap = 10_000;

export const differences = { target: 1, time: 2, presence: 4 };

export interface Group {
  name: string;
  shape: string;
  /** By run. */
  calls: number[];
  ns: number[];
  targets: Set<string>[];
  /** Its lines, in order. */
  lines: number[];
}

export const timesDiffer = (a: number, b: number) =>
  Math.max(a, b) > timeRatio * Math.min(a, b) && Math.abs(a - b) > timeGap;

export function align(runs: Run[]) {
  const ranks = areRanks(runs);
  const groups = new Map<string, Group>();
  let length = 0;
  const linesByRow = runs.map((run, side) => {
    const { calls, strings } = run;
    const [ops, shapes, lengths, targets] = (["op", "shape", "ns", "target"] as const).map((name) =>
      calls.column(name),
    );
    const known = new Map<number, Group>();
    const groupOf = (row: number) => {
      const [name, shape] = [
        run.units.get(strings[ops[row]])?.name ?? strings[ops[row]],
        ranks ? "" : strings[shapes[row]],
      ];
      const zeros = () => runs.map(() => 0);
      const fresh = () => ({
        name,
        shape,
        calls: zeros(),
        ns: zeros(),
        targets: runs.map(() => new Set<string>()),
        lines: [],
      });
      return entry<string, Group>(groups, `${name}\n${shape}`, fresh);
    };
    return new Uint32Array(calls.length).map((_, row) => {
      const group = entry(known, ops[row] * strings.length + shapes[row], () => groupOf(row));
      group.ns[side] += lengths[row];
      group.targets[side].add(strings[targets[row]]);
      return (group.lines[group.calls[side]++] ??= length++);
    });
  });

  /** For each run and line, the row of its call, or -1. */
  const rows = linesByRow.map((lines) => {
    const own = new Int32Array(length).fill(-1);
    lines.forEach((line, row) => (own[line] = row));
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
