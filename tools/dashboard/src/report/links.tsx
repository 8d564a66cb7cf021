// Links between the pages of a report.
import type { ReactNode } from "react";
import { missing } from "../ui/format";
import { linkTo } from "../ui/route";
import type { Callee } from "./functions";
import { nameOf, type Place, type Run } from "./run";

export const runParam = (run: Run) => run.index || undefined;

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export function SourceLink({ run, place: { file, line } }: { run: Run; place: Place }) {
  const source = run.sources.get(file);
  if (!source || !line) return <span className="muted">{missing}</span>;
  return (
    <a href={linkTo("code", { run: runParam(run), file, line })} title={source.name}>
      {baseName(source.name)}:{line}
    </a>
  );
}

export function UnitLink({ run, id, children }: { run: Run; id: string; children?: ReactNode }) {
  const name = children || nameOf(run, id);
  if (!run.units.has(id)) return name;
  return <a href={linkTo("code", { run: runParam(run), unit: id })}>{name}</a>;
}

/** Its kernel has more stages to show than the function itself. */
export const CalleeLink = ({ run, callee: { id, name, builtin, kernels } }: { run: Run; callee: Callee }) => (
  <>
    <UnitLink run={run} id={[...kernels].at(-1) ?? id}>
      {name}
    </UnitLink>
    {builtin && <span className="muted"> in {builtin}</span>}
  </>
);

export const CallLink = ({ run, row, children }: { run: Run; row: number; children: ReactNode }) => (
  <a href={linkTo("timeline", { run: runParam(run), item: `${run.index}.call.${row}` })}>{children}</a>
);
