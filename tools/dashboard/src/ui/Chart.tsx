// Lines, dots and bars, drawn by uPlot.
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import uPlot from "uplot";
import { faded, themeValue } from "./colours";
import { useSize } from "./hooks";
import { clamp } from "./numbers";
import { Key } from "./parts";
import { useTheme } from "./theme";

export interface Series {
  name: string;
  colour: string;
  values: (number | null)[];
  style?: "line" | "marked" | "dashed" | "bars";
}

/** A stretch of the x axis with a background. */
export interface Shade {
  from: number;
  to: number;
  colour: string;
}

export interface Figure {
  /** Ticks fall only on its whole values. */
  x: number[];
  xText: (x: number) => string;
  xRange?: [number, number];
  series: Series[];
  yText: (y: number) => string;
  logarithmic?: boolean;
  yMost?: number;
  shades?: Shade[];
  /** The head of the tooltip. */
  describe: (index: number) => ReactNode;
}

const wholeSteps = [1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];

function seriesOptions({ colour, style }: Series): uPlot.Series {
  return {
    stroke: colour,
    width: style === "bars" ? 0 : 2,
    dash: style === "dashed" ? [5, 5] : undefined,
    fill: style === "bars" ? colour : undefined,
    paths: style === "bars" ? uPlot.paths.bars?.({ size: [0.6, 28], radius: 0.15 }) : undefined,
    points: style === "marked" ? { size: 6, fill: colour, space: 8 } : { show: false },
    spanGaps: true,
  };
}

function drawShades(plot: uPlot, shades: Shade[]) {
  const { left, top, width, height } = plot.bbox;
  const place = (x: number) => Math.round(clamp(plot.valToPos(x, "x", true), left, left + width));
  plot.ctx.save();
  for (const { from, to, colour } of shades) {
    plot.ctx.fillStyle = faded(colour, 0.12);
    plot.ctx.fillRect(place(from), top, place(to) - place(from), height);
  }
  plot.ctx.restore();
}

function optionsFor(figure: Figure, width: number, height: number, onPoint: (index?: number) => void) {
  const axis: uPlot.Axis = {
    stroke: themeValue("muted"),
    font: `11px ${themeValue("sans")}`,
    grid: { stroke: themeValue("grid"), width: 1 },
    ticks: { show: false },
  };
  const decade = (value: number) => Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-6;
  const filter: uPlot.Axis.Filter = (_, ticks) =>
    ticks.map((tick) => (!figure.logarithmic || decade(tick) ? tick : null));
  const y: uPlot.Scale = figure.logarithmic
    ? { distr: 3, range: (_, least, most) => uPlot.rangeLog(least || 1, most || 1, 10, true) }
    : { range: (_, __, most) => [0, figure.yMost ?? (most * 1.1 || 1)] };
  return {
    width,
    height,
    padding: [10, 18, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false } },
    scales: { x: { time: false, range: figure.xRange }, y },
    axes: [
      {
        ...axis,
        size: 26,
        space: 62,
        incrs: wholeSteps,
        grid: { show: false },
        values: (_, ticks) => ticks.map(figure.xText),
      },
      {
        ...axis,
        size: 56,
        space: 32,
        filter,
        grid: { ...axis.grid, filter },
        values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : figure.yText(tick))),
      },
    ],
    series: [{}, ...figure.series.map(seriesOptions)],
    hooks: {
      drawAxes: [(plot) => drawShades(plot, figure.shades ?? [])],
      setCursor: [(plot) => onPoint(plot.cursor.idx ?? undefined)],
    },
  } satisfies uPlot.Options;
}

export function Chart({ label, figure, height = 200 }: { label: string; figure: Figure; height?: number }) {
  const [holder, { width }] = useSize<HTMLDivElement>();
  const [pointed, setPointed] = useState<number>();
  const theme = useTheme();

  const draw = useEffectEvent((into: HTMLElement) => {
    const data: uPlot.AlignedData = [figure.x, ...figure.series.map(({ values }) => values)];
    return new uPlot(optionsFor(figure, width, height, setPointed), data, into);
  });
  // A page is rendered whenever a job prints a line, but its figures seldom change.
  const contents = JSON.stringify(figure);
  useEffect(() => {
    if (!holder.current || width === 0) return;
    const plot = draw(holder.current);
    return () => plot.destroy();
  }, [holder, contents, width, height, theme]);

  const step = (key: string) => {
    const direction = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    if (direction) setPointed(clamp((pointed ?? -1) + direction, 0, figure.x.length - 1));
  };
  return (
    <div
      className="chart"
      role="group"
      aria-label={`${label}. The arrow keys read its values.`}
      tabIndex={0}
      onKeyDown={(event) => step(event.key)}
      onBlur={() => setPointed(undefined)}
    >
      <div ref={holder} style={{ height }} />
      {pointed !== undefined && pointed < figure.x.length && (
        <div className={`tip ${2 * pointed < figure.x.length ? "right" : "left"}`} role="status">
          <strong>{figure.describe(pointed)}</strong>
          {figure.series.map(({ name, colour, values }) => {
            const value = values[pointed];
            return (
              value !== null && (
                <div key={name}>
                  <Key colour={colour}>{name}</Key>
                  {figure.yText(value)}
                </div>
              )
            );
          })}
        </div>
      )}
    </div>
  );
}
