// How each operation is named and measured.
import { isLambda, magnitude } from "../ui/format";
import { unique } from "../ui/numbers";
import type { Kernel, Label, Named } from "./api";

const builtIn = new Map([
  ["matmul", { title: "Matrix product", unit: "FLOP/s", factor: 2, work: "m·k·n" }],
  ["chaos", { title: "Chaos map", unit: "steps/s", factor: 1, work: "elements × iterations" }],
  ["mc", { title: "Monte Carlo", unit: "samples/s", factor: 1, work: "samples" }],
]);

/** The operations that `pyre train` can probe. A user's kernel learns from its program's calls. */
export const trainable = [...builtIn.keys()];

export const shortHash = (op: string) => op.replace(/^(kernel:.{8}).+/, "$1");

export const placeOf = (label?: Label) => (label?.line ? `${label.file}:${label.line}` : "");

/** A user's function as its author knows it. A lambda has only its place to tell it by. */
export function nameOf({ op, label }: Named) {
  if (!label?.function) return shortHash(op);
  return isLambda(label.function) && label.line ? `${label.function} on line ${label.line}` : label.function;
}

export const aboutOp = (op: string) =>
  builtIn.get(op) ?? { title: "", unit: "items/s", factor: 1, work: "items" };

export const titleOf = (named: Named) => aboutOp(named.op).title || nameOf(named);

/** Such as "risk.ash:12, in estimate". */
export const originOf = ({ label }: Named) =>
  [placeOf(label), label?.function && label.builtin && `in ${label.builtin}`].filter(Boolean).join(", ");

export const speedOf = (op: string, units: number, seconds: number) => (aboutOp(op).factor * units) / seconds;

export function rateText(op: string, units: number, seconds: number) {
  const { unit } = aboutOp(op);
  const speed = magnitude(speedOf(op, units, seconds));
  return unit === "FLOP/s" ? speed + unit : `${speed.trim()} ${unit}`;
}

export const unitsOfShape = (shape: string) =>
  shape.split("x").reduce((product, size) => product * parseInt(size), 1);

/** A power of two, such as "4K" or "16M". */
export const powerText = (power: number) =>
  power < 0 ? "" : `${2 ** (power % 10)}${["", ..."KMGTPE"][Math.floor(power / 10)]}`;

export const targetsOf = (kernel: Kernel) => unique(kernel.rates.map(({ id }) => id));
