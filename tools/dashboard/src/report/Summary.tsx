import { useMemo } from "react";
import { neutral, palette, targetColour } from "../ui/colours";
import { bytes, count, counted, missing, nanoseconds, percent } from "../ui/format";
import { entry, groupBy, largest, sum, unique } from "../ui/numbers";
import { Badge, Bar, Card, Empty, Key, Notice, Stat, Target } from "../ui/parts";
import { Table } from "../ui/Table";
import { calleesOf, type Callee } from "./functions";
import { CalleeLink, CallLink, SourceLink, UnitLink } from "./links";
import { listingsUnit, nameOf, unknownTarget, type Compile, type Run } from "./run";
import { totalsOf, type DeviceTotal, type KernelTotal, type LineTotal } from "./totals";

const [computeColour, scriptColour] = palette;

const timeColumn = <Row,>(title: string, time: (row: Row) => number) => ({
  title,
  kind: "number" as const,
  cell: (row: Row) => (time(row) > 0 ? nanoseconds(time(row)) : missing),
  sortBy: time,
});

/** Most functions begin on the host, which says little of where they ran. */
function colourOfTargets(joined: string) {
  const id = joined.replace(/^host\+/, "");
  return id.includes("+") ? neutral : targetColour(id);
}

const compilesOf = (run: Run) => run.compiles.rows().filter(({ unit }) => unit !== listingsUnit);

function Lines({ run }: { run: Run }) {
  const total = ({ compute, script }: LineTotal) => compute + script;
  const lines = [...totalsOf(run).lines.values()].sort((a, b) => total(b) - total(a));
  const most = largest(lines.map(total));
  return (
    <Card
      title="Time by script line"
      about="Compute calls are timed exactly. The script's own time is sampled."
      aside={
        <div className="legend">
          <Key colour={computeColour}>compute calls</Key>
          <Key colour={scriptColour}>script</Key>
        </div>
      }
    >
      <Table
        label="Time by script line"
        rows={lines}
        pageSize={8}
        empty={
          <Empty title="No time belongs to a script's line">
            {run.script
              ? run.finished
                ? "The script ended too soon to be sampled."
                : "Sampled time is written only at the end."
              : "This program calls Pyre without a script."}
          </Empty>
        }
        columns={[
          { title: "Line", cell: (line) => <SourceLink run={run} place={line} /> },
          {
            title: "Source",
            kind: "prose",
            cell: ({ file, line }) => (
              <code className="clipped">{run.sources.get(file)?.lines[line - 1]?.trim()}</code>
            ),
          },
          {
            title: "Calls",
            kind: "number",
            cell: ({ calls }) => (calls ? count(calls) : missing),
            sortBy: ({ calls }) => calls,
          },
          timeColumn("Time", total),
          { title: "Of the run", kind: "number", cell: (line) => percent((100 * total(line)) / run.span) },
          {
            title: "Share",
            kind: "bar",
            cell: ({ compute, script }) => (
              <Bar
                parts={[
                  [compute / most, computeColour],
                  [script / most, scriptColour],
                ]}
              />
            ),
          },
        ]}
      />
    </Card>
  );
}

function Kernels({ run }: { run: Run }) {
  const { kernels } = totalsOf(run);
  return (
    <Card title="Time by kernel" about="Coloured by where it ran, and without the calls that a function made">
      <Table
        label="Time by kernel"
        rows={kernels}
        pageSize={8}
        empty={<Empty title="The program made no compute call" />}
        columns={[
          {
            title: "Kernel",
            cell: ({ callee }) => (
              <>
                <CalleeLink run={run} callee={callee} />
                {callee.place.line && (
                  <small className="name">
                    <SourceLink run={run} place={callee.place} />
                  </small>
                )}
              </>
            ),
          },
          {
            title: "Calls",
            kind: "number",
            cell: ({ calls }) => count(calls),
            sortBy: ({ calls }) => calls,
          },
          timeColumn<KernelTotal>("Time", ({ ns }) => ns),
          {
            title: "Longest",
            kind: "number",
            cell: ({ longest, longestRow }) => (
              <CallLink run={run} row={longestRow}>
                {nanoseconds(longest)}
              </CallLink>
            ),
          },
          {
            title: "Share",
            kind: "bar",
            cell: ({ byTarget }) => (
              <span title={[...byTarget].map(([id, ns]) => `${id}: ${nanoseconds(ns)}`).join("\n")}>
                <Bar parts={[...byTarget].map(([id, ns]) => [ns / kernels[0].ns, colourOfTargets(id)])} />
              </span>
            ),
          },
        ]}
      />
    </Card>
  );
}

function Devices({ run }: { run: Run }) {
  const { devices } = totalsOf(run);
  return (
    <Card title="Time by device" about="A device's work includes its transfers">
      <Table
        label="Time by device"
        rows={devices}
        pageSize={8}
        empty={<Empty title={run.finished ? "No device was used" : "No device had finished any work"} />}
        columns={[
          {
            title: "Device",
            cell: ({ id }) => (
              <span title={run.devices.get(id)?.name}>
                <Target id={id} />
              </span>
            ),
          },
          { title: "Pieces", kind: "number", cell: ({ pieces }) => (pieces ? count(pieces) : missing) },
          timeColumn<DeviceTotal>("Work", ({ work }) => work),
          timeColumn<DeviceTotal>("Warm-up", ({ warmup }) => warmup),
          timeColumn<DeviceTotal>("Transfers", ({ transfers }) => transfers),
          {
            title: "Moved",
            kind: "number",
            cell: (device) => (device.bytes ? bytes(device.bytes) : missing),
          },
        ]}
      />
    </Card>
  );
}

function Compiles({ run }: { run: Run }) {
  const groups = useMemo(
    () => [
      ...groupBy(compilesOf(run), ({ unit, compiler, cache }) => `${unit} ${compiler} ${cache}`).values(),
    ],
    [run],
  );
  return (
    <Card
      title="Compiling"
      about="The JIT and the code generators mostly work beside the script, on other threads"
    >
      <Table
        label="Compiling"
        rows={groups}
        pageSize={8}
        empty={<Empty title="Nothing was compiled in this run" />}
        columns={[
          {
            title: "What",
            kind: "prose",
            cell: ([{ unit, name }]) => (
              <UnitLink run={run} id={unit}>
                {name}
              </UnitLink>
            ),
          },
          {
            title: "Where",
            cell: ([{ unit }]) => <SourceLink run={run} place={run.units.get(unit) ?? {}} />,
          },
          { title: "Compiler", cell: ([{ compiler }]) => compiler },
          {
            title: "Cache",
            cell: ([{ cache }]) =>
              cache ? <Badge tone={cache === "hit" ? "good" : "quiet"}>{cache}</Badge> : missing,
          },
          { title: "Times", kind: "number", cell: (group) => count(group.length) },
          timeColumn<Compile[]>("Time", (group) => sum(group.map(({ ns }) => ns))),
        ]}
      />
    </Card>
  );
}

function HostSamples({ run }: { run: Run }) {
  const rows = useMemo(() => {
    const byCallee = new Map<Callee, { callee: Callee; tried: number; left: number; reason: string }>();
    run.calls.column("left").forEach((left, row) => {
      if (!left) return;
      const [callee, { tried = 0, host_reason }] = [calleesOf(run).ofRow[row], run.calls.row(row)];
      const total = entry(byCallee, callee, () => ({ callee, tried: 0, left: 0, reason: host_reason }));
      total.tried += tried;
      total.left += left;
    });
    return [...byCallee.values()];
  }, [run]);
  if (rows.length === 0) return null;
  return (
    <Card title="Samples on the host" about="A kernel handed these over, and they ran as ordinary calls">
      <Table
        label="Samples on the host"
        rows={rows}
        pageSize={8}
        columns={[
          { title: "Function", cell: ({ callee }) => <CalleeLink run={run} callee={callee} /> },
          {
            title: "Share",
            kind: "number",
            cell: ({ left, tried }) => `${Number(((100 * left) / tried).toPrecision(2))}%`,
          },
          {
            title: "Samples",
            kind: "number",
            cell: ({ left, tried }) => `${count(left)} of ${count(tried)}`,
          },
          { title: "Most often because of", kind: "prose", cell: ({ reason }) => reason },
        ]}
      />
    </Card>
  );
}

/** The calls that were still running when the trace ended. They come last. */
function Unfinished({ run }: { run: Run }) {
  const notices = [];
  for (let row = run.calls.length - 1; row >= 0 && run.calls.row(row).target === unknownTarget; row--) {
    const call = run.calls.row(row);
    notices.push(
      <Notice key={row} tone="warn">
        The call of <CalleeLink run={run} callee={calleesOf(run).ofRow[row]} />
        {call.line && (
          <>
            {" "}
            at <SourceLink run={run} place={call} />
          </>
        )}{" "}
        had run for{" "}
        <CallLink run={run} row={row}>
          {nanoseconds(call.ns)}
        </CallLink>{" "}
        when the trace ended.
      </Notice>,
    );
  }
  return notices;
}

function Refusals({ run }: { run: Run }) {
  return (
    <Card title="Not compiled" about="Every function that did not become a kernel or native code">
      <Table
        label="Not compiled"
        rows={run.refusals.toSorted((a, b) => a.tier.localeCompare(b.tier))}
        pageSize={8}
        empty={
          <Empty
            title={
              run.finished && run.script?.engine !== "elsewhere"
                ? "No function was passed over"
                : "This trace tells of none"
            }
          />
        }
        columns={[
          {
            title: "Function",
            cell: (one) => (
              <span className="name">{one.function ? nameOf(run, one.function) : one.name}</span>
            ),
          },
          { title: "Where", cell: (refusal) => <SourceLink run={run} place={refusal} /> },
          {
            title: "Did not become",
            cell: ({ tier }) =>
              tier === "kernel" ? (
                <Badge tone="warn">a kernel</Badge>
              ) : (
                <Badge tone="quiet">native code</Badge>
              ),
          },
          { title: "Why", kind: "prose", cell: ({ reason }) => reason },
        ]}
      />
    </Card>
  );
}

function Failures({ run }: { run: Run }) {
  return (
    <Card title="Failures and fallbacks">
      <Table
        label="Failures and fallbacks"
        rows={run.failures}
        pageSize={8}
        empty={<Empty title="Nothing failed, and nothing fell back" />}
        columns={[
          { title: "At", kind: "number", cell: ({ t }) => nanoseconds(t) },
          {
            title: "Kind",
            cell: ({ kind }) => <Badge tone={kind === "fallback" ? "warn" : "bad"}>{kind}</Badge>,
          },
          {
            title: "Where",
            cell: (one) => (one.target ? <Target id={one.target} /> : <SourceLink run={run} place={one} />),
          },
          { title: "What happened", kind: "prose", cell: ({ message }) => message },
        ]}
      />
    </Card>
  );
}

export function Summary({ run }: { run: Run }) {
  const { compute } = totalsOf(run);
  const compiles = compilesOf(run);
  const memory = run.memory.rows().filter(({ t }) => t <= run.span);
  const caches = compiles.map(({ cache }) => cache).filter(Boolean);
  const hits = caches.filter((cache) => cache === "hit").length;
  const heap = largest(memory.map((sample) => sample.heap ?? 0));
  return (
    <>
      <Unfinished run={run} />
      <div className="stats">
        <Stat label="Wall time" value={nanoseconds(run.span)}>
          {!run.finished
            ? "As far as the trace goes"
            : run.listingTime
              ? `Then ${nanoseconds(run.listingTime)} for listings`
              : "Of the whole run"}
        </Stat>
        <Stat label="In compute calls" value={nanoseconds(compute)}>
          {counted(run.calls.length, "call")}, {percent((100 * compute) / run.span, 0)} of the run
        </Stat>
        <Stat label="Compiling" value={nanoseconds(sum(compiles.map(({ ns }) => ns)))}>
          {caches.length
            ? `Cache hits: ${hits} of ${caches.length}`
            : counted(compiles.length, "compilation")}
        </Stat>
        <Stat label="Peak memory" value={bytes(largest(memory.map(({ resident }) => resident)))}>
          {heap > 0 ? `The script's heap: ${bytes(heap)}` : "Resident"}
        </Stat>
        <Stat label="Failures and fallbacks" value={count(run.failures.length)}>
          {counted(
            unique(
              run.refusals.filter(({ tier }) => tier === "kernel").map((one) => one.function || one.name),
            ).length,
            "function",
          )}{" "}
          not a kernel
        </Stat>
      </div>
      <Lines run={run} />
      <div className="grid halves">
        <Kernels run={run} />
        <Devices run={run} />
      </div>
      <Compiles run={run} />
      <HostSamples run={run} />
      <Refusals run={run} />
      <Failures run={run} />
    </>
  );
}
