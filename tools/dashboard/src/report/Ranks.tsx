// The ranks of one job: a row for each call of rank 0, with what each rank did of it.
import { useMemo } from "react";
import { count, counted, missing, nanoseconds, percent, shapeText } from "../ui/format";
import { entry, sum, unique } from "../ui/numbers";
import { Card, Empty, Stat, Target } from "../ui/parts";
import { Table, type Column } from "../ui/Table";
import { calleesOf } from "./functions";
import { CalleeLink, CallLink, SourceLink } from "./links";
import type { Run } from "./run";
import { totalsOf } from "./totals";

interface Part {
  items: number;
  ns: number;
  targets: string[];
  /** Of the first call that it consists of. */
  row: number;
}

interface Shared {
  /** Of rank 0, if its trace is among these. */
  run: Run;
  row: number;
  /** Of the whole call, or NaN if that is unknown. */
  items: number;
  parts: Map<Run, Part>;
}

const isCluster = (target: string) => target === "mpi";

/** Rank 0's calls, less what they gave away. */
function ownParts(run: Run) {
  const { outermost } = totalsOf(run);
  const away = new Map<number, number>();
  const busy = new Map<number, number>();
  for (const { call, target, items = 0, ns, role, failure } of run.pieces.rows()) {
    if (!isCluster(target)) busy.set(call, (busy.get(call) ?? 0) + ns);
    else if (!failure && role !== "rehearsal") away.set(call, (away.get(call) ?? 0) + items);
  }
  const calls = new Map<unknown, Shared>();
  outermost.forEach((outer, row) => {
    if (outer !== row) return;
    const { id, items = NaN, ns, target } = run.calls.row(row);
    const targets = target.split("+").filter((one) => !isCluster(one));
    const own = { items: Math.max(0, items - (away.get(id) ?? 0)), ns: busy.get(id) ?? ns, targets, row };
    calls.set(id, { run, row, items, parts: new Map(targets.length > 0 ? [[run, own]] : []) });
  });
  return calls;
}

function share(runs: Run[]) {
  const leader = runs.find(({ header }) => header?.rank === 0);
  const calls = leader ? ownParts(leader) : new Map<unknown, Shared>();
  for (const run of runs.filter((one) => one !== leader)) {
    run.calls.rows().forEach(({ part_of, items = 0, ns, target }, row) => {
      const call = entry(calls, part_of ?? {}, () => ({ run, row, items: NaN, parts: new Map() }));
      const part = entry(call.parts, run, (): Part => ({ items: 0, ns: 0, targets: [], row }));
      part.items += items;
      part.ns += ns;
      if (items > 0) part.targets = unique([...part.targets, ...target.split("+")]);
    });
  }
  return [...calls.values()];
}

/** A slow rank's piece may be given to another too, so the parts can exceed the call. */
const wholeOf = ({ items, parts }: Shared) =>
  Math.max(items, sum([...parts.values()].map((part) => part.items)));

function rankColumn(run: Run): Column<Shared> {
  return {
    title: run.name,
    sortBy: ({ parts }) => parts.get(run)?.ns ?? 0,
    cell: (call) => {
      const part = call.parts.get(run);
      return !part ? (
        <span className="muted">{missing}</span>
      ) : (
        <span className="side-of">
          <strong className="time">{percent((100 * part.items) / wholeOf(call), 0)}</strong>
          <CallLink run={run} row={part.row}>
            {nanoseconds(part.ns)}
          </CallLink>
          {part.targets.length > 0 && <Target id={part.targets.join("+")} />}
        </span>
      );
    },
  };
}

export function Ranks({ runs }: { runs: Run[] }) {
  const calls = useMemo(() => share(runs), [runs]);
  const callOf = ({ run, row }: Shared) => run.calls.row(row);
  return (
    <>
      <div className="stats">
        {runs.map((run) => {
          const parts = calls.flatMap((call) => call.parts.get(run) ?? []);
          return (
            <Stat key={run.index} label={run.name} value={nanoseconds(sum(parts.map(({ ns }) => ns)))}>
              Of work, in {count(parts.length)} of {counted(calls.length, "call")}
            </Stat>
          );
        })}
      </div>
      <Card title="Call by call" about="Each rank's share of a call's items, and how long it worked on them">
        <Table
          label="Call by call"
          rows={calls}
          pageSize={12}
          empty={<Empty title="None of these ranks made a compute call" />}
          columns={[
            {
              title: "Call",
              cell: ({ run, row }) => <CalleeLink run={run} callee={calleesOf(run).ofRow[row]} />,
            },
            { title: "Source", cell: (call) => <SourceLink run={call.run} place={callOf(call)} /> },
            {
              title: "Size",
              cell: (call) => (call.run.header?.rank ? missing : shapeText(callOf(call).shape)),
            },
            {
              title: "Took",
              kind: "number",
              cell: (call) => (call.run.header?.rank ? missing : nanoseconds(callOf(call).ns)),
            },
            ...runs.map(rankColumn),
          ]}
        />
      </Card>
    </>
  );
}
