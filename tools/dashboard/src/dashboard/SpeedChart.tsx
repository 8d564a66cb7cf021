// One kernel's speed or time by size, with the winner of each size as the background.
import { Chart, type Shade } from "../ui/Chart";
import { targetColour } from "../ui/colours";
import { duration, magnitude, shapeText } from "../ui/format";
import { largest, smallest } from "../ui/numbers";
import { Target } from "../ui/parts";
import type { Kernel } from "./api";
import { nameOf, powerText, speedOf, targetsOf } from "./kernels";

/** Beyond this ratio, a linear axis would flatten the slowest target's line. */
const widestLinearRatio = 8;

function winnerShades(x: number[], winners: string[]) {
  const edge = (index: number) => ((x[index - 1] ?? x[index] - 2) + (x[index] ?? x[index - 1] + 2)) / 2;
  return winners.flatMap((winner, index): Shade[] =>
    winner ? [{ from: edge(index), to: edge(index + 1), colour: targetColour(winner) }] : [],
  );
}

interface Props {
  kernel: Kernel;
  measure?: "speed" | "time";
  height: number;
}

export function SpeedChart({ kernel, measure = "speed", height }: Props) {
  const { op, curve } = kernel;
  const isUsers = op.startsWith("kernel:");
  const x = curve.map(({ units }) => Math.log2(units));
  const series = targetsOf(kernel).map((id) => ({
    name: id,
    colour: targetColour(id),
    values: curve.map(({ units, seconds }) => {
      const time = seconds[id];
      return !time ? null : measure === "time" ? time : speedOf(op, units, time);
    }),
    style: curve.filter(({ seconds }) => seconds[id]).length < 6 ? ("marked" as const) : undefined,
  }));
  const peaks = series.map(({ values }) => largest(values.map((value) => value ?? 0)));
  const margin = x.length > 2 ? 0 : 1;
  return (
    <>
      <Chart
        label={`The ${measure} of ${nameOf(kernel)} by size`}
        height={height}
        figure={{
          x,
          xText: powerText,
          xRange: [x[0] - margin, x[x.length - 1] + margin],
          series,
          yText: measure === "time" ? duration : magnitude,
          logarithmic: measure === "time" || largest(peaks) > widestLinearRatio * smallest(peaks),
          shades: winnerShades(
            x,
            curve.map(({ winner }) => winner),
          ),
          describe: (index) =>
            `${shapeText(curve[index].shape)}: ${curve[index].winner || "no target"} is ${isUsers ? "the fastest" : "picked"}`,
        }}
      />
      <div className="legend">
        {series.map(({ name }) => (
          <Target key={name} id={name} />
        ))}
        <span className="muted">Shaded: {isUsers ? "the fastest" : "the pick"}</span>
      </div>
    </>
  );
}
