// The stages of one compiled unit as lists of lines, each tied to a line of the source where that is known.
import { diffArrays } from "diff";
import { placeKey, type Source, type Stage, type Unit } from "./run";

export interface Line {
  text: string;
  /** A placeKey, or zero. */
  place: number;
  change?: "added" | "removed";
}

export const stageTitles = new Map([
  ["source", "Ash source"],
  ["bytecode", "Bytecode"],
  ["kernel-ir", "Kernel IR"],
  ["llvm", "LLVM IR"],
  ["llvm-optimised", "LLVM IR, optimised"],
  ["diff", "LLVM IR, diff"],
  ["assembly", "Assembly"],
  ["ptx", "PTX"],
  ["glsl", "GLSL"],
]);

const diffPatienceMilliseconds = 1500;

export const sourceLines = ({ id, lines }: Source): Line[] =>
  lines.map((text, index) => ({ text, place: placeKey(id, index + 1) }));

export const stageLines = (unit: Unit, { text, lines, files }: Stage): Line[] =>
  text
    .replace(/\n$/, "")
    .split("\n")
    .map((line, index) => ({
      text: line,
      place: lines[index] ? placeKey(files[index] ?? unit.file ?? 0, lines[index]) : 0,
    }));

/** In the order of compiling. A stage that this page does not know comes last. */
export function stagesOf(unit: Unit) {
  const both = unit.stages.has("llvm") && unit.stages.has("llvm-optimised");
  const known = [...stageTitles.keys()].filter((id) => unit.stages.has(id) || (id === "diff" && both));
  return [...known, ...[...unit.stages.keys()].filter((id) => !stageTitles.has(id))];
}

/** LLVM numbers its values afresh, which would make every line differ. */
const withoutNumbers = ({ text }: Line) => text.replace(/[%!#]\d+|^\d+:.*/g, "%");

export function diffLines(before: Line[], after: Line[]): Line[] {
  const everything = [
    { removed: true, added: false, count: before.length },
    { removed: false, added: true, count: after.length },
  ];
  const changes =
    diffArrays(before.map(withoutNumbers), after.map(withoutNumbers), {
      timeout: diffPatienceMilliseconds,
    }) ?? everything;
  let [old, fresh] = [0, 0];
  return changes.flatMap(({ added, removed, count }): Line[] => {
    if (!added) old += count;
    if (removed) return before.slice(old - count, old).map((line) => ({ ...line, change: "removed" }));
    fresh += count;
    return after
      .slice(fresh - count, fresh)
      .map((line) => ({ ...line, change: added ? "added" : undefined }));
  });
}

export function linesOf(unit: Unit, id: string): Line[] {
  if (id === "diff") return diffLines(linesOf(unit, "llvm"), linesOf(unit, "llvm-optimised"));
  const stage = unit.stages.get(id);
  return stage ? stageLines(unit, stage) : [];
}
