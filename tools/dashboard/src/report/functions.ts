// Whose calls are whose: the operations and users' functions of a run, and their counterparts in other runs.
import { isLambda } from "../ui/format";
import { entry } from "../ui/numbers";
import { nameOf, type Place, type Run } from "./run";

/** An operation, or one user's function under one builtin, whichever kernels it became. */
export interface Callee {
  /** An operation, or the id of a unit. */
  id: string;
  name: string;
  builtin: string;
  place: Place;
  kernels: Set<string>;
}

function findCallees(run: Run) {
  const { calls, strings, units } = run;
  const [ops, functions, builtins] = (["op", "function", "builtin"] as const).map((name) =>
    calls.column(name),
  );
  const byKey = new Map<string, Callee>();
  const calleeOf = (row: number) => {
    const [op, builtin] = [strings[ops[row]], strings[builtins[row]]];
    const id = strings[functions[row]] || op;
    const unit = units.get(id);
    const { file, line } = unit ?? {};
    const key = unit ? [unit.name, file, line, unit.column, builtin].join() : id;
    const callee = entry(byKey, key, () => ({
      id,
      name: nameOf(run, id),
      builtin: unit ? builtin : "",
      place: { file, line },
      kernels: new Set<string>(),
    }));
    if (op.startsWith("kernel:")) callee.kernels.add(op);
    return callee;
  };
  const known = new Map<number, Callee>();
  const ofRow = Array.from({ length: calls.length }, (_, row) =>
    entry(known, (ops[row] * strings.length + functions[row]) * strings.length + builtins[row], () =>
      calleeOf(row),
    ),
  );
  return { all: [...byKey.values()], ofRow };
}

const known = new Map<Run, ReturnType<typeof findCallees>>();

export const calleesOf = (run: Run) => entry(known, run, () => findCallees(run));

export const titleOfCallee = ({ name, builtin }: Callee) => (builtin ? `${name} in ${builtin}` : name);

/** What may show that two are the same, the surest first. A lambda's name shows nothing. */
function marksOf(run: Run, { id, builtin, kernels }: Callee): string[][] {
  const unit = run.units.get(id);
  if (!unit) return [[id]];
  const { name, line = 1, last_line = line, column = 1 } = unit;
  const source = run.sources.get(unit.file)?.lines.slice(line - 1, last_line);
  const text = source?.join("\n").slice(Math.max(0, column - 1));
  const marks = [text ? [text] : [], [...kernels], [isLambda(name) ? `${name} ${line}` : name]];
  return marks.map((tier) => tier.map((mark) => `${builtin} ${mark}`));
}

/** A number for each callee, which it shares with its counterparts. A script may be edited between runs. */
export function identify(runs: Run[]) {
  const numbers = new Map<Callee, number>();
  const marked = new Map<string, Set<number>>();
  let count = 0;
  for (const run of runs) {
    const own = calleesOf(run).all.map((callee) => ({ callee, marks: marksOf(run, callee) }));
    const taken = new Set<number>();
    for (let tier = 0; tier < 3; tier++) {
      for (const { callee, marks } of own.filter((one) => !numbers.has(one.callee))) {
        const likes = (marks[tier] ?? []).flatMap((mark) => [...(marked.get(mark) ?? [])]);
        const match = likes.find((number) => !taken.has(number));
        if (match === undefined) continue;
        numbers.set(callee, match);
        taken.add(match);
      }
    }
    for (const { callee, marks } of own) {
      const number = entry(numbers, callee, () => count++);
      for (const mark of marks.flat()) entry(marked, mark, () => new Set<number>()).add(number);
    }
  }
  return numbers;
}
