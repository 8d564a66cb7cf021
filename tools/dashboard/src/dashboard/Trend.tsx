// One figure of the scores over the runs so far.
import { Chart, type Series } from "../ui/Chart";
import { danger, palette, teal } from "../ui/colours";
import { counted, dateTime, percent } from "../ui/format";
import { Badge, Card, Empty } from "../ui/parts";
import type { Entry, Score } from "./api";
import { forecast, runsForForecast } from "./forecast";

export const figures = {
  right_percent: { title: "Right picks", about: "Within 5% or 0.2 ms of the best target", colour: teal },
  lost_percent: { title: "Time lost", about: "To wrong picks, over the best possible time", colour: danger },
  error_percent: {
    title: "Prediction error",
    about: "The median over all sizes and targets",
    colour: palette[1],
  },
};

export const scoreOf = (entry: Entry): Score | undefined =>
  entry.command === "check" ? entry : entry.command === "train" ? entry.after : undefined;

/** The runs that were scored, each with its place in the whole history. */
const scoredRuns = (history: Entry[]) =>
  history.flatMap((entry, index) => {
    const score = scoreOf(entry);
    return score ? [{ entry, score, number: index + 1 }] : [];
  });

/** Those that scored today's profile, and not one that has been forgotten. */
export function standingRuns(history: Entry[]) {
  const first = history.findLastIndex(
    (entry) => entry.command === "forget" || (entry.command === "train" && entry.reset),
  );
  return scoredRuns(history).filter(({ number }) => number > first);
}

export const runTick = (last: number) => (number: number) =>
  number < 1 ? "" : number > last ? `+${number - last}` : `#${number}`;

interface Props {
  history: Entry[];
  figure: keyof typeof figures;
  /** How many of the latest runs of today's profile, with a forecast after them. Otherwise all, without one. */
  latest?: number;
}

export function Trend({ history, figure, latest }: Props) {
  const { title, about, colour } = figures[figure];
  const all = latest ? standingRuns(history) : scoredRuns(history);
  const runs = all.slice(-(latest ?? all.length));
  const flip = (value: number) => (figure === "right_percent" ? 100 - value : value);
  const trained = all.filter(({ entry }) => entry.command === "train");
  const foreseen = latest && trained.length >= runsForForecast;
  const ahead = foreseen ? forecast(all.map(({ score }) => flip(score[figure]))).map(flip) : [];
  if (runs.length === 0)
    return (
      <Card title={title} about={about}>
        <Empty title="Not scored yet">Each training run or check adds a point.</Empty>
      </Card>
    );

  const measured = runs.map(({ score }) => score[figure]);
  const x = [...runs.map(({ number }) => number), ...ahead.map((_, step) => history.length + step + 1)];
  const series: Series[] = [
    { name: "measured", colour, style: "marked", values: [...measured, ...ahead.map(() => null)] },
  ];
  if (ahead.length > 0) {
    const joint = measured.map((value, index) => (index === measured.length - 1 ? value : null));
    series.push({ name: "estimate", colour, style: "dashed", values: [...joint, ...ahead] });
  }
  return (
    <Card title={title} about={about}>
      <Chart
        label={`${title} by run`}
        height={150}
        figure={{
          x,
          xText: runTick(history.length),
          xRange: [x[0] - 0.3, x[x.length - 1] + 0.3],
          series,
          yText: (value) => `${Number(value.toFixed(2))}%`,
          yMost: figure === "right_percent" ? 104 : undefined,
          describe: (index) =>
            runs[index]
              ? `${runs[index].entry.command}, ${dateTime(runs[index].entry.time)}`
              : "A run to come",
        }}
      />
      {latest && (
        <p className="legend muted">
          {ahead.length > 0 ? (
            <>
              <Badge tone="quiet">Estimate</Badge>
              Dashed: about {percent(ahead[ahead.length - 1])} after{" "}
              {counted(ahead.length, "more training run")}, if the trend holds
            </>
          ) : (
            `A forecast appears after ${runsForForecast} scored training runs; there ${trained.length === 1 ? "is" : "are"} ${trained.length}.`
          )}
        </p>
      )}
    </Card>
  );
}
