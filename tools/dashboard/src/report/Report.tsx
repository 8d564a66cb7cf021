import { counted, dateTime } from "../ui/format";
import { Notice, Select } from "../ui/parts";
import { setParams, useParam } from "../ui/route";
import { Shell, type Page } from "../ui/Shell";
import { Code, codeKeys } from "./Code";
import { Comparison } from "./Comparison";
import { runParam } from "./links";
import type { Run } from "./run";
import { Summary } from "./Summary";
import { mostRunsShown, Timeline, timelineKeys } from "./Timeline";

const engines = new Map([
  ["interpreter", "interpreted"],
  ["jit", "with the JIT"],
  ["executable", "as a built executable"],
  ["elsewhere", "without its own time"],
]);

function describe({ header, script, fileName }: Run) {
  const parts = [
    script ? `${script.name}, ${engines.get(script.engine) ?? script.engine}` : header?.program,
    header?.rank !== undefined && `rank ${header.rank} of ${header.ranks ?? "several"}`,
    header?.unix_us && dateTime(header.unix_us / 1e6),
    fileName,
  ];
  return parts.filter(Boolean).join(" · ");
}

function Flaws({ run: { fileName, damaged, damage, finished } }: { run: Run }) {
  return (
    <>
      {damaged > 0 && (
        <Notice tone="warn">
          <details>
            <summary>
              {counted(damaged, "damaged line")} of {fileName} {damaged === 1 ? "was" : "were"} skipped
            </summary>
            {damage.map(({ line, why }) => (
              <p key={line}>
                Line {line}: {why}.
              </p>
            ))}
          </details>
        </Notice>
      )}
      {!finished && (
        <Notice tone="warn">
          {fileName} has no last line: its program was killed, or was still running.
        </Notice>
      )}
    </>
  );
}

export function Report({ runs }: { runs: Run[] }) {
  const run = runs[Number(useParam("run"))] ?? runs[0];
  const chooser = runs.length > 1 && (
    <Select
      label="Run"
      value={String(run.index)}
      choices={runs.map(({ index, name }) => [String(index), `${index + 1}: ${name}`])}
      onChange={(index) => setParams({ run: index, unit: "", file: "", line: "", item: "" })}
    />
  );
  const pages: Page[] = [
    {
      id: "summary",
      title: "Summary",
      about: describe(run),
      controls: chooser,
      content: <Summary key={run.index} run={run} />,
    },
    {
      id: "timeline",
      title: "Timeline",
      about: "What each device and compiler did, and when.",
      controls: runs.length > mostRunsShown && chooser,
      keys: timelineKeys,
      content: <Timeline key={Math.floor(run.index / mostRunsShown)} runs={runs} run={run} />,
    },
    {
      id: "code",
      title: "Code",
      about: "What ran, stage by stage. Point at a line to light up its counterparts, and click to pin it.",
      controls: chooser,
      keys: codeKeys,
      content: <Code run={run} />,
    },
    {
      id: "comparison",
      title: "Comparison",
      about: "The calls of several traces, lined up.",
      content: <Comparison runs={runs} />,
    },
  ];
  return (
    <Shell
      product="report"
      pages={pages}
      kept={{ run: runParam(run) }}
      notices={(runs.length > mostRunsShown ? [run] : runs).map((one) => (
        <Flaws key={one.index} run={one} />
      ))}
    />
  );
}
