import { useMemo, useState } from "react";
import { nanoseconds } from "../ui/format";
import { useKeys } from "../ui/hooks";
import { Card, Empty, Select } from "../ui/parts";
import { setParams, useParam } from "../ui/route";
import { baseName } from "./links";
import { linesOf, sourceLines, stagesOf, stageTitles, type Line } from "./listings";
import { Pane, type Pointer } from "./Pane";
import { placeKey, placeOfKey, type Run, type Unit } from "./run";
import { totalsOf } from "./totals";

export const codeKeys: [string, string][] = [
  ["↑ ↓", "Point at the lines of a listing in turn"],
  ["Enter", "Pin the line, or let go of it; or click it"],
  ["Esc", "Let go of it"],
];

const holds = (unit: Unit, file: number, line: number) =>
  unit.file === file && line >= (unit.line ?? 0) && line <= (unit.last_line ?? unit.line ?? 0);

const extent = (unit: Unit) => (unit.last_line ?? 0) - (unit.line ?? 0);

/** A link names a unit, or a line, which opens the innermost unit around it. */
function chooseUnit(run: Run, id: string, file: number, line: number) {
  const units = [...run.units.values()];
  if (id) return run.units.get(id);
  if (file)
    return units
      .filter((unit) => holds(unit, file, line))
      .sort((a, b) => extent(a) - extent(b) || b.stages.size - a.stages.size)[0];
  return units.find(({ kind }) => kind === "kernel") ?? units[0];
}

function StagePane({
  unit,
  id,
  ...rest
}: { unit: Unit; id: string } & Omit<Parameters<typeof Pane>[0], "title" | "lines">) {
  const lines = useMemo(() => linesOf(unit, id), [unit, id]);
  return <Pane title={stageTitles.get(id) ?? id} lines={lines} {...rest} />;
}

interface PanesProps {
  run: Run;
  unit?: Unit;
  stages: string[];
  /** The line that the address names, or else the first to light up. */
  start: number;
  isPinned: boolean;
}

function Panes({ run, unit, stages, start, isPinned }: PanesProps) {
  const [pointer, point] = useState<Pointer>({ place: start });
  const letGo = () => setParams({ unit: unit?.id ?? "none", line: undefined });
  useKeys((key) => {
    if (key === "Escape" && isPinned) letGo();
    return false;
  });
  // Inlined code may come from another file.
  const source = run.sources.get(placeOfKey(pointer.place || start).file);
  const lines = useMemo(() => (source ? sourceLines(source) : []), [source]);
  const shared = {
    pointer,
    point,
    isPinned,
    pin: (next: Pointer) => {
      point(next);
      if (isPinned && next.place === start) letGo();
      else setParams({ unit: unit?.id ?? "none", ...placeOfKey(next.place) });
    },
  };
  const margin = ({ place }: Line) => {
    const total = totalsOf(run).lines.get(place);
    return <i>{total && nanoseconds(total.compute + total.script)}</i>;
  };
  return (
    <div className="panes" data-count={stages.length + Number(Boolean(source))}>
      {source && (
        <Pane
          key={source.id}
          title={`Ash source: ${baseName(source.name)}`}
          lines={lines}
          margin={margin}
          {...shared}
        />
      )}
      {unit && stages.map((id) => <StagePane key={id} unit={unit} id={id} {...shared} />)}
    </div>
  );
}

export function Code({ run }: { run: Run }) {
  const [file, line] = [Number(useParam("file")), Number(useParam("line"))];
  const unit = chooseUnit(run, useParam("unit"), file, line);
  const all = unit ? stagesOf(unit) : [];
  const hidden = (useParam("hide") || "diff").split(",");
  const sources = [...run.sources.values()];
  if (!unit && sources.length === 0)
    return (
      <Card title="Code">
        <Empty title="This trace holds no code">
          Its program called Pyre without a script, and compiled nothing.
        </Empty>
      </Card>
    );

  const shownFile = file || unit?.file || sources[0]?.id || 0;
  const where = ({ file: id, line: first }: Unit) => {
    const source = run.sources.get(id);
    return source ? ` (${baseName(source.name)}:${first})` : "";
  };
  const choices: [string, string][] = [
    ...[...run.units.values()].map((one): [string, string] => [
      `unit ${one.id}`,
      `${one.kind}: ${one.name}${where(one)}`,
    ]),
    ...sources.map(({ id, name }): [string, string] => [`file ${id}`, `file: ${name}`]),
  ];
  const choose = (choice: string) => {
    const [kind, id] = [choice.slice(0, 4), choice.slice(5)];
    setParams({ unit: undefined, file: undefined, line: undefined, [kind]: id });
  };
  const toggle = (id: string) => {
    const next = hidden.includes(id) ? hidden.filter((one) => one !== id) : [...hidden, id];
    setParams({ hide: next.join(",") || "none" });
  };
  return (
    <div className="code">
      <div className="toolbar">
        <Select
          label="Function, kernel or file"
          value={unit ? `unit ${unit.id}` : `file ${shownFile}`}
          choices={choices}
          onChange={choose}
        />
        {all.length > 0 ? (
          <div className="switch" role="group" aria-label="Stages">
            {all.map((id) => (
              <button key={id} aria-pressed={!hidden.includes(id)} onClick={() => toggle(id)}>
                {stageTitles.get(id) ?? id}
              </button>
            ))}
          </div>
        ) : (
          <span className="muted">
            {run.units.size > 0
              ? "Choose a function or kernel to see its stages."
              : "Nothing was compiled in this run."}
          </span>
        )}
      </div>
      <Panes
        key={`${run.index} ${unit?.id ?? shownFile}`}
        run={run}
        unit={unit}
        stages={all.filter((id) => !hidden.includes(id))}
        isPinned={line > 0}
        start={placeKey(shownFile, line || unit?.stages.get("bytecode")?.lines.find(Boolean) || 0)}
      />
    </div>
  );
}
