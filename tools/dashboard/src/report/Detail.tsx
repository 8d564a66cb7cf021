// What was picked on the timeline. A piece or a transfer shows its call too.
import type { ReactNode } from "react";
import { targetColour } from "../ui/colours";
import { count, isKnown, missing, nanoseconds, percent } from "../ui/format";
import { largest } from "../ui/numbers";
import { Badge, Bar, Card, Facts, Target } from "../ui/parts";
import { Table } from "../ui/Table";
import { calleesOf } from "./functions";
import { titleOf, type Pick } from "./items";
import { SourceLink, UnitLink } from "./links";
import { unknownTarget, type Call, type Run } from "./run";
import { itemOf, kindOf, rowOf, timesOf } from "./tracks";

function Predictions({ call }: { call: Call }) {
  if (call.predictions.length === 0)
    return <p className="muted">The trace holds no predictions for this call.</p>;
  const used = call.target.split("+");
  const longest = largest(call.predictions.map(([, ns]) => ns ?? 0));
  return (
    <Table
      label="Predictions"
      rows={call.predictions}
      columns={[
        { title: "Target", cell: ([id]) => <Target id={id} /> },
        { title: "Predicted", kind: "number", cell: ([, ns]) => (isKnown(ns) ? nanoseconds(ns) : "unknown") },
        {
          title: "Against the slowest",
          kind: "bar",
          cell: ([id, ns]) => <Bar parts={[[(ns ?? 0) / longest, targetColour(id)]]} />,
        },
        { title: "Pick", cell: ([id]) => used.includes(id) && <Badge tone="good">Ran here</Badge> },
      ]}
    />
  );
}

function Pieces({ run, call }: { run: Run; call: Call }) {
  const rows: number[] = [];
  run.pieces.column("call").forEach((id, row) => id === call.id && rows.push(row));
  return (
    rows.length > 1 && (
      <Table
        label="Pieces"
        rows={rows.map((row) => run.pieces.row(row))}
        pageSize={5}
        columns={[
          { title: "Piece on", cell: ({ target }) => <Target id={target} /> },
          { title: "Items", kind: "number", cell: ({ items }) => (isKnown(items) ? count(items) : missing) },
          { title: "Took", kind: "number", cell: ({ ns }) => nanoseconds(ns) },
          { title: "Note", kind: "prose", cell: ({ role, failure }) => failure || role },
        ]}
      />
    )
  );
}

function CallCard({ run, row }: { run: Run; row: number }) {
  const call = run.calls.row(row);
  const { predicted, ns } = call;
  const callee = calleesOf(run).ofRow[row];
  const ended = call.target !== unknownTarget;
  const error =
    isKnown(predicted) && ns > 0 ? `, off by ${percent((100 * Math.abs(predicted - ns)) / ns, 0)}` : "";
  const source = run.sources.get(call.file)?.lines[(call.line ?? 0) - 1];
  return (
    <Card
      title={titleOf({ run, item: itemOf("call", row) })}
      about={`Call ${count(call.id)} of ${run.name}, at ${nanoseconds(call.t)}`}
    >
      <div className="grid halves">
        <Facts
          facts={[
            [ended ? "Took" : "Had run for", <strong>{nanoseconds(ns)}</strong>],
            [
              "Predicted",
              ended && (isKnown(predicted) ? nanoseconds(predicted) + error : "Nothing was known"),
            ],
            ["Ran on", ended && <Target id={call.target} />],
            [ended ? "Why" : "Unfinished", call.reason],
            ["Kernel", call.kernel_reason],
            ["Part of", call.within !== undefined && `call ${count(call.within)}`],
            [
              "Source",
              call.line && (
                <>
                  <SourceLink run={run} place={call} /> <code className="clipped">{source?.trim()}</code>
                </>
              ),
            ],
            [
              "Code",
              run.units.has(call.op) && (
                <>
                  <UnitLink run={run} id={call.op}>
                    {callee.name}
                  </UnitLink>{" "}
                  <SourceLink run={run} place={callee.place} />
                </>
              ),
            ],
          ]}
        />
        <div className="stack">
          <Predictions call={call} />
          <Pieces run={run} call={call} />
        </div>
      </div>
    </Card>
  );
}

function ownFacts({ run, item }: Pick): { facts: [string, ReactNode][]; call?: number } {
  const kind = kindOf(item);
  if (kind === "compile") {
    const { unit, cache, failure } = run.compiles.row(rowOf(item));
    return {
      facts: [
        ["Code", <UnitLink run={run} id={unit} />],
        ["Cache", cache],
        ["Failure", failure],
      ],
    };
  }
  const table = kind === "piece" ? run.pieces : kind === "warmup" ? run.warmups : run.transfers;
  const { target, failure, call }: { target: string; failure?: string; call?: number } = table.row(
    rowOf(item),
  );
  return {
    call,
    facts: [
      ["Target", <Target id={target} />],
      ["Device", run.devices.get(target)?.name],
      ["Failure", failure],
    ],
  };
}

export function Detail({ picked }: { picked: Pick }) {
  const { run, item } = picked;
  if (kindOf(item) === "call") return <CallCard run={run} row={rowOf(item)} />;
  const { facts, call } = ownFacts(picked);
  const { start, length } = timesOf(run);
  const callRow = call === undefined ? -1 : run.calls.column("id").indexOf(call);
  return (
    <>
      {callRow >= 0 && <CallCard run={run} row={callRow} />}
      <Card title={titleOf(picked)} about={`At ${nanoseconds(start(item))}`}>
        <Facts facts={[["Took", <strong>{nanoseconds(length(item))}</strong>], ...facts]} />
      </Card>
    </>
  );
}
