import { useDeferredValue, useMemo, useState } from "react";
import { count, nanoseconds } from "../ui/format";
import { useKeys } from "../ui/hooks";
import { clamp, entry, largest, smallest, sum } from "../ui/numbers";
import { Card, Empty, Search } from "../ui/parts";
import { setParams, useParam } from "../ui/route";
import { Canvas } from "./Canvas";
import { Detail } from "./Detail";
import { coloursOf, search, type Pick } from "./items";
import type { View } from "./paint";
import { areRanks, type Run } from "./run";
import { itemOf, kindOf, kinds, rowOf, tablesOf, timesOf, tracksOf, type Track } from "./tracks";

export const timelineKeys: [string, string][] = [
  ["← → or a d", "Pan; or drag"],
  ["+ − or w s", "Zoom; or turn the wheel"],
  ["0", "Show the whole run"],
  ["n p", "Open the next or previous match, or call"],
  ["f", "Zoom to what is open"],
  ["Esc", "Close it"],
];

export const mostRunsShown = 8;
const narrowestView = 200; // ns

const laidOut = new Map<Run, Track[]>();

/** Runs start together. Ranks keep their distance in time. */
function offsetOf(run: Run, runs: Run[]) {
  const began = ({ header }: Run) => header?.unix_us ?? NaN;
  return (areRanks(runs) && 1000 * (began(run) - smallest(runs.map(began)))) || 0;
}

function parsePick(runs: Run[], param: string): Pick | undefined {
  const [, index, name, row] = /^(\d+)\.(\w+)\.(\d+)$/.exec(param) ?? [];
  const run = runs.find((one) => one.index === Number(index));
  const kind = kinds.findIndex((one) => one === name);
  const exists = run && kind >= 0 && Number(row) < tablesOf(run)[kind].length;
  return exists ? { run, item: itemOf(kinds[kind], Number(row)) } : undefined;
}

/** Shows `run` with its neighbours among `runs`. */
export function Timeline({ runs, run }: { runs: Run[]; run: Run }) {
  const first = run.index - (run.index % mostRunsShown);
  const shown = useMemo(() => runs.slice(first, first + mostRunsShown), [runs, first]);
  const tracks = useMemo(
    () =>
      shown.flatMap((one) => entry(laidOut, one, () => tracksOf(one, offsetOf(one, runs), runs.length > 1))),
    [shown, runs],
  );
  const colours = useMemo(() => coloursOf(runs), [runs]);
  const query = useParam("q");
  const settledQuery = useDeferredValue(query);
  const { marked, matches } = useMemo(() => search(tracks, settledQuery), [tracks, settledQuery]);
  const pickParam = useParam("item");
  const picked = useMemo(() => parsePick(shown, pickParam), [shown, pickParam]);

  const end = Math.max(narrowestView, largest(shown.map((one) => offsetOf(one, runs) + one.span)));
  const whole = { from: 0, to: end };
  const viewOf = (from: number, length: number): View => {
    const size = clamp(length, narrowestView, end);
    const left = clamp(from + (length - size) / 2, 0, end - size);
    return { from: left, to: left + size };
  };
  const around = ({ run: own, item }: Pick) => {
    const { start, length } = timesOf(own);
    return viewOf(offsetOf(own, runs) + start(item) - 2 * length(item), 5 * length(item));
  };
  const [view, setView] = useState(() => (picked ? around(picked) : whole));
  const pan = (share: number) => setView(({ from, to }) => viewOf(from + share * (to - from), to - from));
  const zoom = (factor: number, at = 0.5) =>
    setView(({ from, to }) => {
      const size = clamp((to - from) * factor, narrowestView, end);
      return viewOf(from + at * (to - from - size), size);
    });
  const pick = (next?: Pick) =>
    setParams({ item: next && `${next.run.index}.${kindOf(next.item)}.${rowOf(next.item)}` });

  const total = sum([...matches.values()].map((items) => items.length));
  const position = useMemo(() => {
    const within = picked ? (matches.get(picked.run)?.indexOf(picked.item) ?? -1) : -1;
    const earlier = [...matches].filter(([own]) => picked && own.index < picked.run.index);
    return within < 0 ? -1 : within + sum(earlier.map(([, items]) => items.length));
  }, [matches, picked]);

  function step(backwards: boolean) {
    let left = backwards ? (Math.max(position, 0) + total - 1) % total : (position + 1) % total;
    for (const [own, items] of matches) {
      if (left < items.length) {
        pick({ run: own, item: items[left] });
        return setView(around({ run: own, item: items[left] }));
      }
      left -= items.length;
    }
  }

  useKeys((key) => {
    if (key === "ArrowLeft" || key === "a") pan(-0.15);
    else if (key === "ArrowRight" || key === "d") pan(0.15);
    else if (key === "+" || key === "=" || key === "w") zoom(0.5);
    else if (key === "-" || key === "s") zoom(2);
    else if (key === "0") setView(whole);
    else if (key === "n" || key === "p") step(key === "p");
    else if (key === "f" && picked) setView(around(picked));
    else if (key === "Escape") pick(undefined);
    return key.startsWith("Arrow") && key !== "ArrowUp" && key !== "ArrowDown";
  });

  const detail = useMemo(
    () =>
      picked && (
        <div className="dock stack">
          <Detail picked={picked} />
        </div>
      ),
    [picked],
  );
  const noun = query.trim() ? ["match", "matches"] : ["call", "calls"];
  return (
    <>
      <section className="card" aria-label="Timeline">
        <div className="toolbar">
          <Search
            label="Search kernels, targets, lines"
            value={query}
            onChange={(q) => setParams({ q })}
            onEnter={step}
          />
          <div className="switch">
            <button
              aria-label="Previous"
              title="Previous (p)"
              disabled={total === 0}
              onClick={() => step(true)}
            >
              ‹
            </button>
            <button aria-label="Next" title="Next (n)" disabled={total === 0} onClick={() => step(false)}>
              ›
            </button>
          </div>
          <span className="muted grow" role="status" aria-label="Matches">
            {position >= 0 && `${count(position + 1)} of `}
            {count(total)} {noun[Number(total !== 1)]}
          </span>
          <span className="muted" role="note" aria-label="Shown">
            {nanoseconds(view.to - view.from)} from {nanoseconds(view.from)}
          </span>
          <div className="switch">
            <button aria-label="Zoom out" title="Zoom out (-)" onClick={() => zoom(2)}>
              −
            </button>
            <button aria-label="Zoom in" title="Zoom in (+)" onClick={() => zoom(0.5)}>
              +
            </button>
            <button title="Show the whole run (0)" onClick={() => setView(whole)}>
              All
            </button>
          </div>
        </div>
        <Canvas
          tracks={marked}
          colours={colours}
          view={view}
          picked={picked}
          pan={pan}
          zoom={zoom}
          pick={pick}
        />
      </section>
      {detail || (
        <Card title="Details">
          <Empty title="Click a call, or press n">
            It shows each target's prediction, the real time, and why it ran there. Drag to pan, and turn the
            wheel to zoom.
          </Empty>
        </Card>
      )}
    </>
  );
}
