// The record of `pyre verify`, as rows of cases against columns of targets.
import { groupBy, unique } from "../ui/numbers";

export type Status = "pass" | "fail" | "skipped";

export interface Cell {
  op: string;
  shape: string;
  case: string;
  target: string;
  status: Status;
  seconds?: number;
  peak_bytes?: number;
  note: string;
}

export interface Verification {
  time: number;
  passed: number;
  failed: number;
  skipped: number;
  /** Those that were left out. */
  targets: { target: string; status: Status; note: string }[];
  cells: Cell[];
}

export interface Filter {
  op: string;
  target: string;
  status: string;
  search: string;
}

export const keyOf = (cell: Cell) => `${cell.target} ${cell.op} ${cell.case}`;

export const targetsIn = ({ cells, targets }: Verification) =>
  unique([...cells, ...targets].map(({ target }) => target));

/** A row for each case, with a cell for each target. One that was left out gives its reason to all of them. */
export function rowsOf(verification: Verification) {
  const targets = targetsIn(verification);
  return [...groupBy(verification.cells, (cell) => `${cell.op} ${cell.case}`).values()].map((cells) =>
    targets.map((target): Cell => {
      const leftOut = verification.targets.find((one) => one.target === target);
      const absent = { target, status: "skipped" as const, note: "This case was not run on it.", ...leftOut };
      const { op, shape, case: name } = cells[0];
      return cells.find((cell) => cell.target === target) ?? { op, shape, case: name, ...absent };
    }),
  );
}

export function filtered(rows: Cell[][], { op, target, status, search }: Filter) {
  const words = search.toLowerCase().replaceAll("×", "x").split(/\s+/);
  const wanted = (cell: Cell) => {
    const text = `${keyOf(cell)} ${cell.status} ${cell.note}`.toLowerCase();
    return (
      (!op || cell.op === op) &&
      (!status || cell.status === status) &&
      words.every((word) => text.includes(word))
    );
  };
  return rows
    .map((row) => row.filter((cell) => !target || cell.target === target))
    .filter((row) => row.some(wanted));
}

export const repeatCommand = ({ op, target, case: name }: Cell) => [
  "pyre",
  "verify",
  "--ops",
  op.split(":")[0],
  "--targets",
  target,
  "--case",
  name,
];
