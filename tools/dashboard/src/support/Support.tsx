import { useMemo, type KeyboardEvent } from "react";
import { bytes, count, dateTime, duration, isKnown, shapeText } from "../ui/format";
import { useKeys } from "../ui/hooks";
import { Icon } from "../ui/Icon";
import { largest, sum, unique } from "../ui/numbers";
import { Badge, Card, Command, Empty, Facts, Notice, Search, Select, Stat, Target } from "../ui/parts";
import { setParams, useParam } from "../ui/route";
import { Shell } from "../ui/Shell";
import { filtered, keyOf, repeatCommand, rowsOf, targetsIn, type Cell, type Verification } from "./matrix";

const tones = { pass: "good", fail: "bad", skipped: "quiet" } as const;

export const supportKeys: [string, string][] = [
  ["Arrows", "Move between cells"],
  ["Enter", "Open a cell"],
  ["Esc", "Close it"],
];

export const supportAbout = (verification: Verification | null) =>
  "Each target against the plain reference, bit for bit." +
  (verification ? ` Verified on ${dateTime(verification.time)}.` : "");

/** The matrix is one stop for the Tab key, and the arrows move within it. */
function moveFocus(event: KeyboardEvent<HTMLTableSectionElement>) {
  const cell = (event.target as HTMLElement).closest("td");
  const row = cell?.closest("tr");
  const down = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
  const right = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
  if (!cell || !row || (!down && !right)) return;
  event.preventDefault();
  for (let steps = 1; ; steps++) {
    const next =
      event.currentTarget.rows[row.sectionRowIndex + steps * down]?.cells[cell.cellIndex + steps * right];
    const button = next?.querySelector("button");
    if (!next || button) return button?.focus();
  }
}

function Matrix({ rows, targets, opened }: { rows: Cell[][]; targets: string[]; opened?: Cell }) {
  const tabStop = rows.some((row) => opened && row.includes(opened)) ? opened : rows[0][0];
  return (
    <div className="scroller matrix">
      <table aria-label="Support matrix">
        <thead>
          <tr>
            <th>Operation and size</th>
            {targets.map((target) => (
              <th key={target}>
                <Target id={target} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody onKeyDown={moveFocus}>
          {rows.map((row) => (
            <tr key={keyOf(row[0])}>
              <th scope="row">
                <span className="muted">{row[0].op}</span> {row[0].case}
              </th>
              {targets
                .map((target) => row.find((cell) => cell.target === target))
                .map((cell, column) => (
                  <td key={column}>
                    {cell && (
                      <button
                        className={tones[cell.status]}
                        aria-label={`${keyOf(cell)}: ${cell.status}`}
                        aria-pressed={cell === opened}
                        title={cell.note || undefined}
                        tabIndex={cell === tabStop ? 0 : -1}
                        onClick={() => setParams({ cell: keyOf(cell) })}
                      >
                        <Icon name={cell.status} />
                        <span>{cell.status === "pass" ? duration(cell.seconds) : cell.status}</span>
                        {isKnown(cell.peak_bytes) && <small>{bytes(cell.peak_bytes)}</small>}
                      </button>
                    )}
                  </td>
                ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Detail({ cell }: { cell: Cell }) {
  return (
    <aside className="drawer">
      <Card
        title="Cell"
        about={`${cell.op} ${cell.case}`}
        aside={
          <button className="small" onClick={() => setParams({ cell: undefined })}>
            Close
          </button>
        }
      >
        <Facts
          facts={[
            ["Result", <Badge tone={tones[cell.status]}>{cell.status}</Badge>],
            ["Target", <Target id={cell.target} />],
            ["Size", shapeText(cell.shape)],
            ["Wall time", isKnown(cell.seconds) && duration(cell.seconds)],
            ["Peak memory", isKnown(cell.peak_bytes) && `${bytes(cell.peak_bytes)}, of the whole process`],
            ["Notes", cell.note || "Every bit equals the reference's."],
          ]}
        />
        <p className="muted">To repeat it:</p>
        <Command words={repeatCommand(cell)} />
      </Card>
    </aside>
  );
}

export function Support({ verification }: { verification: Verification }) {
  const { cells, passed, failed, targets, partial } = verification;
  const skipped = cells.filter(({ status }) => status === "skipped").length;
  const filter = {
    op: useParam("op"),
    target: useParam("target"),
    status: useParam("status"),
    search: useParam("q"),
  };
  const all = useMemo(() => rowsOf(verification), [verification]);
  const rows = filtered(all, filter);
  const openedKey = useParam("cell");
  const opened = all.flat().find((cell) => keyOf(cell) === openedKey);
  useKeys((key) => {
    if (key === "Escape") setParams({ cell: undefined });
    return false;
  });

  const select = (name: "op" | "target" | "status", label: string, everything: string, values: string[]) => (
    <Select
      label={label}
      value={filter[name]}
      choices={[["", everything], ...values.map((value): [string, string] => [value, value])]}
      onChange={(value) => setParams({ [name]: value })}
    />
  );
  const leftOut = (status: string) =>
    targets
      .filter((one) => one.status === status)
      .map(({ target }) => target)
      .join(", ");
  return (
    <>
      {partial && (
        <Notice tone="warn">This verify was partial: its options left some cases or targets out.</Notice>
      )}
      <div className="stats">
        <Stat label="Passed" value={<span className={passed ? "good" : ""}>{count(passed)}</span>}>
          On{" "}
          {unique(cells.filter((cell) => cell.status === "pass").map(({ target }) => target)).join(", ") ||
            "no target"}
        </Stat>
        <Stat label="Failed" value={<span className={failed ? "bad" : ""}>{count(failed)}</span>}>
          {leftOut("fail")
            ? `Self-check failed: ${leftOut("fail")}`
            : failed
              ? "Filter by fail to see them"
              : "No bit differed"}
        </Stat>
        <Stat label="Skipped" value={count(skipped)}>
          {skipped ? "Filter by skipped to see why" : "Every case below has run"}
        </Stat>
        <Stat label="Wall time" value={duration(sum(cells.map(({ seconds }) => seconds ?? 0)))}>
          Peak memory {bytes(largest(cells.map((cell) => cell.peak_bytes ?? 0)))}
        </Stat>
      </div>
      <div className={opened ? "with-drawer" : undefined}>
        <section className="card" aria-label="The matrix">
          <div className="toolbar">
            <Search label="Search cases and notes" value={filter.search} onChange={(q) => setParams({ q })} />
            {select("op", "Operation", "All operations", unique(cells.map(({ op }) => op)))}
            {select("target", "Target", "All targets", targetsIn(verification))}
            {select("status", "Result", "All results", Object.keys(tones))}
            <span className="muted" role="status">
              {rows.length} of {all.length} cases
            </span>
          </div>
          {rows.length > 0 ? (
            <Matrix
              rows={rows}
              targets={filter.target ? [filter.target] : targetsIn(verification)}
              opened={opened}
            />
          ) : (
            <Empty
              title="No case matches"
              action={
                <button onClick={() => setParams({ op: "", target: "", status: "", q: "" })}>Show all</button>
              }
            />
          )}
        </section>
        {opened && <Detail cell={opened} />}
      </div>
      {targets.length > 0 && (
        <Card title="Left out" about="Nothing ran on these targets">
          <Facts facts={targets.map(({ target, note }) => [target, note])} />
        </Card>
      )}
    </>
  );
}

/** The static page of `pyre verify --html`. */
export function SupportPage({ verification }: { verification: Verification }) {
  const content = <Support verification={verification} />;
  return (
    <Shell
      product="verify"
      pages={[
        { id: "support", title: "Support", about: supportAbout(verification), keys: supportKeys, content },
      ]}
    />
  );
}
