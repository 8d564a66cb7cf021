import { Chart } from "../ui/Chart";
import { palette } from "../ui/colours";
import { count, counted, dateTime, duration, missing, percent } from "../ui/format";
import { sum } from "../ui/numbers";
import { Badge, Card, Empty, Key } from "../ui/parts";
import { Table, type Column } from "../ui/Table";
import type { Entry } from "./api";
import { TrainLink } from "./Overview";
import { figures, runTick, scoreOf, Trend } from "./Trend";

type Row = Entry & { number: number };

const figureNames = Object.keys(figures) as (keyof typeof figures)[];

function outcome(entry: Entry) {
  if (entry.command === "check") return <Badge tone="quiet">Scored</Badge>;
  if (entry.command === "forget") return <Badge tone="quiet">Forgot everything</Badge>;
  if (!entry.kept) return <Badge tone="warn">Old profile stayed</Badge>;
  return (
    <Badge tone="good">
      {entry.rounds > 1 ? `${entry.kept_rounds} of ${entry.rounds} rounds kept` : "Kept"}
    </Badge>
  );
}

const columns: Column<Row>[] = [
  { title: "Run", cell: ({ number }) => `#${number}`, sortBy: ({ number }) => number },
  { title: "When", cell: ({ time }) => dateTime(time) },
  {
    title: "What",
    cell: (row) =>
      row.command === "train"
        ? ["train", row.mode, row.level, row.reset && "from nothing", row.stopped && "stopped"]
            .filter(Boolean)
            .join(", ")
        : row.command,
  },
  {
    title: "Took",
    kind: "number",
    cell: ({ seconds }) => duration(seconds),
    sortBy: ({ seconds }) => seconds,
  },
  { title: "Probes", kind: "number", cell: (row) => (row.command === "train" ? count(row.probes) : missing) },
  ...figureNames.map((figure): Column<Row> => ({
    title: figures[figure].title,
    kind: "number",
    sortBy: (row) => scoreOf(row)?.[figure] ?? 0,
    cell: (row) => (
      <>
        {row.command === "train" && row.before && (
          <span className="muted">{percent(row.before[figure])} → </span>
        )}
        {percent(scoreOf(row)?.[figure])}
      </>
    ),
  })),
  { title: "Outcome", cell: outcome },
];

function Durations({ rows }: { rows: Row[] }) {
  const series = (["train", "check"] as const).map((name, index) => ({
    name,
    colour: palette[index],
    style: "bars" as const,
    values: rows.map(({ command, seconds }) => (command === name ? seconds : null)),
  }));
  return (
    <Card
      title="Durations"
      about={`${duration(sum(rows.map(({ seconds }) => seconds)))} in ${counted(rows.length, "run")}`}
      aside={
        <div className="legend">
          {series.map(({ name, colour }) => (
            <Key key={name} colour={colour}>
              {name}
            </Key>
          ))}
        </div>
      }
    >
      <Chart
        label="Duration by run"
        height={150}
        figure={{
          x: rows.map(({ number }) => number),
          xText: runTick(rows.length),
          xRange: [0.4, rows.length + 0.6],
          series,
          yText: (seconds) => duration(seconds).replace(/ \d+ (s|min)$/, ""),
          describe: (index) => `${dateTime(rows[index].time)}: ${duration(rows[index].seconds)}`,
        }}
      />
    </Card>
  );
}

export function History({ history }: { history: Entry[] }) {
  const rows = history.map((entry, index) => ({ ...entry, number: index + 1 }));
  if (rows.length === 0)
    return (
      <Card title="All runs">
        <Empty title="No training run or check has finished yet" action={<TrainLink />}>
          Each one is recorded here, whether it was started on this page or with <code>pyre train</code>.
        </Empty>
      </Card>
    );
  return (
    <>
      <div className="grid halves">
        {figureNames.map((figure) => (
          <Trend key={figure} history={history} figure={figure} />
        ))}
        <Durations rows={rows} />
      </div>
      <Card title="All runs" about="A training run shows its score before and after">
        <Table label="All runs" rows={rows.toReversed()} columns={columns} pageSize={15} />
      </Card>
    </>
  );
}
