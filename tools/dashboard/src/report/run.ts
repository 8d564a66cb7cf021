// One traced run (docs/internals/formats.md). Times are nanoseconds since it began; absent text is empty.
import { isLambda } from "../ui/format";
import { entry, groupBy, largest, sum } from "../ui/numbers";
import { Events, type PackedTable } from "./unpack";

export interface Place {
  file?: number;
  line?: number;
}

interface Timed {
  t: number;
  ns: number;
}

export interface Call extends Timed, Place {
  id: number;
  op: string;
  shape: string;
  target: string;
  reason: string;
  kernel_reason: string;
  /** The unit of the function that it was given, and the builtin that was called. */
  function: string;
  builtin: string;
  /** Of a kernel's samples: all, and those that ended on the host, mostly for this reason. */
  tried?: number;
  left?: number;
  host_reason: string;
  /** On a rank: its size, and the call of rank 0 that it is a piece of. */
  items?: number;
  part_of?: number;
  /** The call whose function made this one. */
  within?: number;
  predicted?: number;
  predictions: [target: string, ns: number | undefined][];
}

export interface Piece extends Timed {
  call: number;
  target: string;
  items?: number;
  role: string;
  failure: string;
}

export interface Transfer extends Timed {
  call?: number;
  target: string;
  direction: string;
  bytes?: number;
}

export interface Warmup extends Timed {
  target: string;
  step: string;
  failure: string;
}

export interface Compile extends Timed {
  compiler: string;
  unit: string;
  name: string;
  cache: string;
  failure: string;
}

export interface Stage {
  unit: string;
  stage: string;
  text: string;
  lines: number[];
  files: number[];
}

export interface Unit extends Place {
  id: string;
  kind: string;
  name: string;
  column?: number;
  last_line?: number;
  /** Another lambda begins on its line. */
  hasNeighbour?: boolean;
  stages: Map<string, Stage>;
}

export interface Refusal extends Place {
  tier: string;
  function: string;
  name: string;
  reason: string;
}

export interface Failure extends Place {
  t: number;
  kind: string;
  message: string;
  target: string;
}

export interface Source {
  id: number;
  name: string;
  lines: string[];
}

export const listingsUnit = "listings";

/** The target of a call that was still running when its trace ended. */
export const unknownTarget = "unknown";

interface Header {
  release: string;
  unix_us?: number;
  program: string;
  pid?: number;
  rank?: number;
  ranks?: number;
}

interface PackedRun {
  name: string;
  damaged: number;
  damage: { line: number; why: string }[];
  strings: string[];
  tables: Record<string, PackedTable>;
}

function latestEnd(tables: Events<Timed>[]) {
  let latest = 0;
  for (const table of tables) {
    const starts = table.column("t");
    const lengths = table.column("ns");
    for (let row = 0; row < table.length; row++) latest = Math.max(latest, starts[row] + lengths[row]);
  }
  return latest;
}

/** Code that was compiled twice shows its latest form. */
function unitsOf(declared: Unit[], stages: Stage[]) {
  const units = new Map(declared.map((unit): [string, Unit] => [unit.id, { ...unit, stages: new Map() }]));
  const lambdas = [...units.values()].filter(({ name }) => isLambda(name));
  for (const onLine of groupBy(lambdas, ({ file, line }) => `${file} ${line}`).values())
    for (const unit of onLine) unit.hasNeighbour = onLine.some(({ column }) => column !== unit.column);
  for (const stage of stages) {
    const undeclared = (): Unit => ({ id: stage.unit, kind: "kernel", name: stage.unit, stages: new Map() });
    entry(units, stage.unit, undeclared).stages.set(stage.stage, stage);
  }
  return units;
}

function loadRun({ name, damaged, damage, strings, tables }: PackedRun, index: number) {
  const events = <Row>(kind: string) => new Events<Row>(tables[kind], strings);
  const header: Header | undefined = events<Header>("trace").rows().at(0);
  const calls = events<Call>("call");
  const pieces = events<Piece>("piece");
  const transfers = events<Transfer>("transfer");
  const warmups = events<Warmup>("warmup");
  const compiles = events<Compile>("compile");
  const memory = events<{ t: number; resident: number; heap?: number }>("memory");
  const failures = events<Failure>("failure").rows();
  const end = events<{ t: number }>("end").rows().at(0);
  const sources = events<{ id: number; name: string; text: string }>("source").rows();
  const timed = [calls, pieces, transfers, warmups, compiles] as Events<Timed>[];
  const last = largest([
    latestEnd(timed),
    end?.t ?? 0,
    memory.column("t").at(-1) ?? 0,
    failures.at(-1)?.t ?? 0,
  ]);
  const listings = compiles
    .rows()
    .filter(({ unit }) => unit === listingsUnit)
    .slice(0, 2);
  return {
    index,
    name: header?.rank === undefined ? name : `rank ${header.rank}`,
    fileName: name,
    header,
    script: events<{ name: string; engine: string }>("script").rows().at(0),
    strings,
    damaged,
    damage,
    finished: end !== undefined,
    /** Up to the listings, which are made after the run and only because it was traced. */
    span: Math.min(last, ...listings.map(({ t }) => t)),
    listingTime: sum(listings.map(({ ns }) => ns)),
    sources: new Map<number | undefined, Source>(
      sources.map(({ id, name, text }) => [
        id,
        { id, name, lines: text.replace(/\r?\n$|\r$/, "").split(/\r?\n|\r/) },
      ]),
    ),
    devices: new Map(
      events<{ id: string; name: string; note: string }>("device")
        .rows()
        .map((one) => [one.id, one]),
    ),
    units: unitsOf(events<Unit>("unit").rows(), events<Stage>("code").rows()),
    refusals: events<Refusal>("refusal").rows(),
    lineTimes: events<Required<Place> & { ns: number }>("line").rows(),
    /** The others ran whole on their target. */
    cutCalls: new Set(pieces.column("call")),
    calls,
    pieces,
    transfers,
    warmups,
    compiles,
    memory,
    failures,
  };
}

export type Run = ReturnType<typeof loadRun>;

export const loadRuns = (packed: PackedRun[]) => packed.map(loadRun);

/** An operation or a unit as its author knows it. */
export function nameOf(run: Run, id: string) {
  const unit = run.units.get(id);
  if (!unit || !isLambda(unit.name)) return unit?.name ?? id;
  return `${unit.name} on line ${unit.line}${unit.hasNeighbour ? `, column ${unit.column}` : ""}`;
}

/** Whether these are the ranks of one run, which share a clock. */
export const areRanks = (runs: Run[]) =>
  new Set(runs.map(({ header }) => header?.rank)).size === runs.length &&
  runs.every(({ header }) => header?.rank !== undefined);

/** One number for a line of a file. */
export const placeKey = (file: number, line: number) => file * 2 ** 26 + line;
export const placeOfKey = (key: number) => ({ file: Math.floor(key / 2 ** 26), line: key % 2 ** 26 });
