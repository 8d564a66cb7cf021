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
  /** Its options left some cases or targets out. */
  partial?: boolean;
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

export const targetsIn = ({ cells }: Verification) => unique(cells.map(({ target }) => target));

/** A row for each case. It has no cell for a target that it was never meant to run on. */
export const rowsOf = ({ cells }: Verification) => [
  ...groupBy(cells, (cell) => `${cell.op} ${cell.case}`).values(),
];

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

/** The one cell of a target that has no code generator. */
const allKernels = "all kernels";

export const repeatCommand = ({ op, target, case: name }: Cell) => [
  "pyre",
  "verify",
  "--ops",
  op.split(":")[0],
  "--targets",
  target,
  ...(name === allKernels ? [] : ["--case", name]),
];
