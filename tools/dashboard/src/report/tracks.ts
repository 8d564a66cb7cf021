// Lays a run's events out on tracks. Within a lane nothing overlaps, so any stretch of time is found by
// binary search, and drawing costs the same for a million calls as for a thousand.
import { entry, range } from "../ui/numbers";
import { unknownTarget, type Run } from "./run";

export const kinds = ["call", "piece", "transfer", "warmup", "compile"] as const;
export type Kind = (typeof kinds)[number];

/** A row of one of a run's tables, with its kind, as one number. */
export type Item = number;
export const itemOf = (kind: Kind, row: number): Item => row * 8 + kinds.indexOf(kind);
export const kindOf = (item: Item) => kinds[item & 7];
export const rowOf = (item: Item) => item >>> 3;

export const tablesOf = (run: Run) =>
  [run.calls, run.pieces, run.transfers, run.warmups, run.compiles] as const;

export interface Lane {
  items: Uint32Array;
  starts: Float64Array;
  ends: Float64Array;
  /** The time that all earlier items fill. */
  filled: Float64Array;
  /** How many earlier items match the search, while there is one. */
  matched?: Uint32Array;
}

export interface Track {
  run: Run;
  role: "heading" | "calls" | "device" | "transfers" | "compilers" | "memory";
  title: string;
  lanes: Lane[];
  /** Added to the run's times, so that ranks share a clock. */
  offset: number;
}

/** More threads than this share the last lane, and hide parts of each other. */
const mostLanes = 16;

export function timesOf(run: Run) {
  const starts = tablesOf(run).map((table) => table.column("t"));
  const lengths = tablesOf(run).map((table) => table.column("ns"));
  return {
    start: (item: Item) => starts[item & 7][item >>> 3],
    length: (item: Item) => lengths[item & 7][item >>> 3],
  };
}

function pack(run: Run, items: Item[], offset: number): Lane[] {
  const { start, length } = timesOf(run);
  items.sort((a, b) => start(a) - start(b));
  const lanes: Item[][] = [[]];
  const busyUntil = [0];
  for (const item of items) {
    let lane = 0;
    while (lane < mostLanes - 1 && busyUntil[lane] > start(item)) lane++;
    (lanes[lane] ??= []).push(item);
    busyUntil[lane] = start(item) + length(item);
  }
  return lanes.map((own) => {
    const [starts, ends] = [new Float64Array(own.length), new Float64Array(own.length)];
    const filled = new Float64Array(own.length + 1);
    for (let index = 0; index < own.length; index++) {
      starts[index] = offset + start(own[index]);
      ends[index] = Math.max(starts[index] + length(own[index]), index > 0 ? ends[index - 1] : 0);
      filled[index + 1] = filled[index] + length(own[index]);
    }
    return { items: Uint32Array.from(own), starts, ends, filled };
  });
}

const deviceOrder = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true });

export function tracksOf(run: Run, offset: number, headed: boolean): Track[] {
  const track = (role: Track["role"], title: string, items?: Item[]): Track => ({
    run,
    role,
    title,
    offset,
    lanes: items ? pack(run, items, offset) : [],
  });
  const all = (kind: Kind, length: number) => range(length).map((row) => itemOf(kind, row));
  const work = new Map<string, Item[]>();
  const copies = new Map<string, Item[]>();
  const spread = (
    kind: Kind,
    targets: ArrayLike<number>,
    into: typeof work,
    skip?: (row: number) => boolean,
  ) => {
    const first = itemOf(kind, 0);
    for (let row = 0; row < targets.length; row++)
      if (!skip?.(row)) entry(into, run.strings[targets[row]], () => []).push(first + row * 8);
  };
  const ids = run.calls.column("id");
  spread("call", run.calls.column("target"), work, (row) => run.cutCalls.has(ids[row]));
  work.delete(unknownTarget);
  spread("piece", run.pieces.column("target"), work);
  spread("warmup", run.warmups.column("target"), work);
  spread("transfer", run.transfers.column("target"), copies);

  const devices = [...new Set([...work.keys(), ...copies.keys()])].sort(deviceOrder);
  return [
    ...(headed ? [track("heading", run.name)] : []),
    track("calls", "Calls", all("call", run.calls.length)),
    ...devices.flatMap((id) => [
      track("device", id, work.get(id) ?? []),
      ...(copies.has(id) ? [track("transfers", "transfers", copies.get(id))] : []),
    ]),
    track("compilers", "Compilers", all("compile", run.compiles.length)),
    track("memory", "Memory"),
  ];
}
