import { useMemo, useState } from "react";
import { count, counted, nanoseconds, shapeText } from "../ui/format";
import { largest, sum } from "../ui/numbers";
import { Badge, Card, Command, Empty, Stat, Switch, Target } from "../ui/parts";
import { setParams, useChoice } from "../ui/route";
import { Table, type Column } from "../ui/Table";
import { align, differences, timeGap, timeRatio, timesDiffer, type Group } from "./align";
import { calleesOf } from "./functions";
import { CalleeLink, CallLink, SourceLink } from "./links";
import { Ranks } from "./Ranks";
import { areRanks, type Run } from "./run";
import { totalsOf } from "./totals";

const filters = ["all", "target", "time", "presence"] as const;

function Change({ from, to }: { from: number; to: number }) {
  if (!timesDiffer(from, to)) return null;
  const factor = Number((Math.max(from, to) / Math.max(1, Math.min(from, to))).toPrecision(2));
  return <Badge tone={to < from ? "good" : "bad"}>{`${factor}× ${to < from ? "faster" : "slower"}`}</Badge>;
}

const Where = ({ id, moved }: { id: string; moved: boolean }) => (
  <span
    className={moved ? "moved" : undefined}
    title={moved ? "Another target than in the first run" : undefined}
  >
    <Target id={id} />
    {moved && <span className="unseen"> (another target)</span>}
  </span>
);

const NotCalled = () => <Badge tone="warn">not called</Badge>;

function groupColumn(run: Run, side: number): Column<Group> {
  const joined = (targets: Set<string>) =>
    [...new Set([...targets].flatMap((id) => id.split("+")))].sort().join("+");
  return {
    title: `${side + 1}: ${run.name}`,
    sortBy: ({ ns }) => ns[side],
    cell: ({ calls, ns, targets }) =>
      calls[side] === 0 ? (
        <NotCalled />
      ) : (
        <span className="side-of">
          <span className="time">{nanoseconds(ns[side])}</span>
          <span className="muted">{counted(calls[side], "call")}</span>
          <Where
            id={joined(targets[side])}
            moved={calls[0] > 0 && joined(targets[side]) !== joined(targets[0])}
          />
          {calls[0] > 0 && <Change from={ns[0]} to={ns[side]} />}
        </span>
      ),
  };
}

function Compared({ runs }: { runs: Run[] }) {
  const { groups, rows, lines } = useMemo(() => {
    const aligned = align(runs);
    const marks = { all: 0, ...differences };
    return {
      groups: aligned.groups.sort((a, b) => largest(b.ns) - largest(a.ns)),
      rows: aligned.rows,
      lines: Object.fromEntries(filters.map((name) => [name, aligned.linesWith(marks[name])])),
    };
  }, [runs]);
  const filter = useChoice("differ", filters);
  const [unfolded, setUnfolded] = useState<Group[]>([]);
  const groupCell = (group: Group) => {
    const isOpen = unfolded.includes(group);
    const inner = largest(
      runs.map((_, side) => sum([...group.inner.values()].map(({ calls }) => calls[side]))),
    );
    const toggle = () => setUnfolded(isOpen ? unfolded.filter((one) => one !== group) : [...unfolded, group]);
    return (
      <span className={group.outer && "inner"}>
        <CalleeLink run={group.run} callee={group.callee} /> {shapeText(group.shape)}{" "}
        {inner > 0 && (
          <button className="small" aria-expanded={isOpen} onClick={toggle}>
            {counted(inner, "inner call")}
          </button>
        )}
      </span>
    );
  };

  const callAt = (side: number, line: number) =>
    rows[side][line] < 0 ? undefined : runs[side].calls.row(rows[side][line]);
  const earliest = (line: number) => {
    const side = rows.findIndex((own) => own[line] >= 0);
    const [run, row] = [runs[side], rows[side][line]];
    return { run, call: run.calls.row(row), callee: calleesOf(run).ofRow[row] };
  };
  const callColumn = (run: Run, side: number): Column<number> => {
    const times = run.calls.column("ns");
    return {
      title: `${side + 1}: ${run.name}`,
      sortBy: (line) => times[rows[side][line]] ?? 0,
      cell: (line) => {
        const [first, call] = [callAt(0, line), callAt(side, line)];
        const inner = totalsOf(run).innerCalls[rows[side][line]];
        return !call ? (
          <NotCalled />
        ) : (
          <span className="side-of">
            <span className="time">
              <CallLink run={run} row={rows[side][line]}>
                {nanoseconds(call.ns)}
              </CallLink>
            </span>
            <Where id={call.target} moved={first !== undefined && first.target !== call.target} />
            {first && <Change from={first.ns} to={call.ns} />}
            {inner > 0 && <span className="muted">with {counted(inner, "inner call")}</span>}
          </span>
        );
      },
    };
  };
  const words = { all: "All", target: "Other target", time: "Other time", presence: "Not in every run" };

  return (
    <>
      <div className="stats">
        {runs.map((run, side) => (
          <Stat key={run.index} label={`${side + 1}: ${run.name}`} value={nanoseconds(run.span)}>
            {counted(run.calls.length, "call")} <Change from={runs[0].span} to={run.span} />
          </Stat>
        ))}
      </div>
      <Card
        title="By kernel and size"
        about="Each run against the first. A boxed target differs from the first run's."
      >
        <Table
          label="By kernel and size"
          rows={groups.flatMap((group) => [group, ...(unfolded.includes(group) ? group.inner.values() : [])])}
          pageSize={6}
          empty={<Empty title="None of these runs made a compute call" />}
          columns={[{ title: "Kernel", cell: groupCell }, ...runs.map(groupColumn)]}
        />
      </Card>
      <Card
        title="Call by call"
        about={`A time is marked if it differs by over ${Math.round(100 * timeRatio - 100)}% and ${nanoseconds(timeGap)}`}
        aside={
          <Switch
            label="Calls to show"
            value={filter}
            choices={filters.map((name) => [name, `${words[name]} (${count(lines[name].length)})`])}
            onChange={(differ) => setParams({ differ })}
          />
        }
      >
        <Table
          key={filter}
          label="Call by call"
          rows={lines[filter]}
          pageSize={12}
          empty={<Empty title="There is no such call" />}
          columns={[
            { title: "No.", kind: "number", cell: (line) => count(line + 1) },
            {
              title: "Call",
              cell: (line) => {
                const { run, call, callee } = earliest(line);
                return (
                  <>
                    <CalleeLink run={run} callee={callee} /> {shapeText(call.shape)}
                  </>
                );
              },
            },
            {
              title: "Source",
              cell: (line) => <SourceLink run={earliest(line).run} place={earliest(line).call} />,
            },
            ...runs.map(callColumn),
          ]}
        />
      </Card>
    </>
  );
}

export function Comparison({ runs }: { runs: Run[] }) {
  if (runs.length > 1) return areRanks(runs) ? <Ranks runs={runs} /> : <Compared runs={runs} />;
  return (
    <Card title="Call by call">
      <Empty
        title="A comparison takes two traces or more"
        action={<Command words={["pyre", "report", "before.jsonl", "after.jsonl"]} />}
      >
        Trace the program twice, or give the traces of all ranks of one run. Their calls are then lined up
        here.
      </Empty>
    </Card>
  );
}
