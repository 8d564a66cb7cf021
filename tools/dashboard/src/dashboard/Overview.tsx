import { clockTime, count, counted, duration, missing, percent, shapeText } from "../ui/format";
import { sum } from "../ui/numbers";
import { Card, Empty, Stat, Target } from "../ui/parts";
import { linkTo } from "../ui/route";
import { Table, type Column } from "../ui/Table";
import type { Entry, RecentCall, State } from "./api";
import { HeatMaps } from "./HeatMaps";
import { aboutOp, nameOf, originOf, titleOf } from "./kernels";
import { SpeedChart } from "./SpeedChart";
import { figures, standingRuns, Trend } from "./Trend";

const mostCharts = 6;
const runsShown = 20;

const callColumns: Column<RecentCall>[] = [
  { title: "When", cell: ({ time }) => clockTime(time) },
  { title: "Program", cell: ({ program, pid }) => <span title={`Process ${pid}`}>{program}</span> },
  {
    title: "Call",
    cell: (call) => (
      <>
        <span className="name">{nameOf(call)}</span>{" "}
        <small className="muted">{originOf(call) || call.label?.builtin}</small>
      </>
    ),
  },
  { title: "Size", cell: ({ shape }) => shapeText(shape) },
  { title: "Ran on", cell: ({ target }) => <Target id={target} /> },
  { title: "Predicted", kind: "number", cell: ({ predicted }) => duration(predicted) },
  {
    title: "Took",
    kind: "number",
    cell: ({ seconds }) => duration(seconds),
    sortBy: (call) => call.seconds ?? 0,
  },
  {
    title: "Why there",
    kind: "prose",
    cell: ({ reason, kernel_reason }) => (
      <span className="muted">{[reason, kernel_reason].filter(Boolean).join("; ")}</span>
    ),
  },
];

function ScoreStat({ history, figure }: { history: Entry[]; figure: keyof typeof figures }) {
  const [latest, previous] = standingRuns(history)
    .map(({ score }) => score[figure])
    .reverse();
  const change = Math.round(10 * (latest - previous)) / 10;
  const better = change > 0 === (figure === "right_percent");
  return (
    <Stat label={figures[figure].title} value={percent(latest)}>
      {latest === undefined ? (
        "Not scored yet"
      ) : previous === undefined ? (
        "From the first scored run"
      ) : change === 0 ? (
        "As in the run before"
      ) : (
        <>
          <span className={better ? "good" : "bad"}>
            {change > 0 ? "▲" : "▼"} {Math.abs(change)} points
          </span>{" "}
          since the run before
        </>
      )}
    </Stat>
  );
}

export const TrainLink = () => (
  <a className="button primary" href={linkTo("training")}>
    Go to training
  </a>
);

export function Overview({ state, history }: { state: State; history: Entry[] }) {
  const learned = state.kernels.filter(({ rates }) => rates.length > 0);
  const rates = learned.flatMap((kernel) => kernel.rates);
  const usable = state.devices.filter((device) => device.usable);
  return (
    <>
      <div className="stats">
        <ScoreStat history={history} figure="right_percent" />
        <ScoreStat history={history} figure="lost_percent" />
        <ScoreStat history={history} figure="error_percent" />
        <Stat label="Usable targets" value={usable.length}>
          {usable.map(({ id }) => id).join(", ") || "See Devices for why"}
        </Stat>
        <Stat label="Rates learned" value={rates.length ? count(rates.length) : missing}>
          {rates.length ? `From ${counted(sum(rates.map(({ samples }) => samples)), "timing")}` : "None yet"}
        </Stat>
      </div>
      {learned.length === 0 && (
        <Card title="Speed by size">
          <Empty title="Nothing is learned yet" action={<TrainLink />}>
            Pyre learns from every call that a program makes, and this page follows along. Run a script that
            calls <code>matrix_mul</code>, or train now.
          </Empty>
        </Card>
      )}
      <div className="grid thirds">
        {learned.slice(0, mostCharts).map((kernel) => {
          const { unit, work } = aboutOp(kernel.op);
          return (
            <Card
              key={kernel.op}
              title={titleOf(kernel)}
              about={[originOf(kernel), `${unit} by ${work}`].filter(Boolean).join(" · ")}
            >
              <SpeedChart kernel={kernel} height={170} />
            </Card>
          );
        })}
      </div>
      {learned.length > mostCharts && (
        <a href={linkTo("performance")}>
          {counted(learned.length - mostCharts, "more kernel")} under Performance
        </a>
      )}
      <HeatMaps state={state} />
      <div className="grid halves">
        <Trend history={history} figure="right_percent" latest={runsShown} />
        <Trend history={history} figure="lost_percent" latest={runsShown} />
      </div>
      <Card title="Latest calls" about="Of all programs that use this profile">
        <Table
          label="Latest calls"
          rows={state.recent.toReversed()}
          columns={callColumns}
          pageSize={8}
          empty={<Empty title="No program has made a call yet">They appear here as they happen.</Empty>}
        />
      </Card>
    </>
  );
}
