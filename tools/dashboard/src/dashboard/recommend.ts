// Chooses the training that is most worth its time, from what is thin or weak, and says why.
import { counted } from "../ui/format";
import { groupBy, median, unique } from "../ui/numbers";
import type { Case, JobRequest, State } from "./api";
import { trainable } from "./kernels";

const fewSizes = 4;
const fewSamples = 2;
const highError = 0.25;

export interface Recommendation {
  title: string;
  reasons: string[];
  request: JobRequest;
}

interface Finding {
  op: string;
  reason: string;
}

/** Of each measured target, relative. No prediction counts as 100%. */
export const errorsOf = ({ seconds, predicted }: Case) =>
  Object.entries(seconds).flatMap(([id, real]) =>
    real ? [predicted[id] == null ? 1 : Math.abs(predicted[id] - real) / real] : [],
  );

function thinSpots(state: State, usable: string[]): Finding[] {
  return trainable.flatMap((op) => {
    const rates = state.kernels.find((kernel) => kernel.op === op)?.rates ?? [];
    const complaints = groupBy(usable, (id) => {
      const samples = rates.filter((rate) => rate.id === id).map((rate) => rate.samples);
      if (samples.length === 0) return "has never been measured";
      if (samples.length < fewSizes) return `is known at only ${counted(samples.length, "size")}`;
      return median(samples) < fewSamples ? "has a single sample for most sizes" : "";
    });
    return [...complaints]
      .filter(([complaint]) => complaint)
      .map(([complaint, targets]) => ({ op, reason: `${op} ${complaint} on ${targets.join(", ")}.` }));
  });
}

function weakSpots(state: State): Finding[] {
  const checked = (state.check?.cases ?? []).filter(({ op }) => trainable.includes(op));
  return [...groupBy(checked, ({ op }) => op)].flatMap(([op, cases]) => {
    const wrong = cases.filter(({ right }) => !right).length;
    const error = median(cases.flatMap(errorsOf));
    const reasons = [
      wrong > 0 && `${wrong} of ${counted(cases.length, `${op} pick`)} went wrong in the latest check.`,
      error > highError &&
        `Predictions for ${op} were off by ${Math.round(100 * error)}% in the latest check.`,
    ];
    return reasons.flatMap((reason) => (reason ? [{ op, reason }] : []));
  });
}

function scopeOf(findings: Finding[]) {
  const ops = unique(findings.map(({ op }) => op));
  return ops.length < trainable.length ? { ops: ops.join(",") } : undefined;
}

export function recommend(state: State): Recommendation {
  const usable = state.devices.filter((device) => device.usable).map(({ id }) => id);
  if (state.kernels.every(({ rates }) => rates.length === 0))
    return {
      title: "A first survey",
      reasons: ["Nothing is learned yet, so Pyre places each call by a rule of thumb."],
      request: { command: "train", options: { level: "quick", repeats: 2 } },
    };
  const thin = thinSpots(state, usable);
  const weak = weakSpots(state);
  if (thin.length > 0)
    return {
      title: "Fill the gaps",
      reasons: thin.map(({ reason }) => reason),
      request: { command: "train", options: { level: "normal", ...scopeOf(thin) } },
    };
  if (weak.length > 0)
    return {
      title: "Practise where the picks are weak",
      reasons: weak.map(({ reason }) => reason),
      request: { command: "train", options: { auto: true, ...scopeOf(weak) } },
    };
  return {
    title: "Check the picks",
    reasons: [
      "Every usable target is well measured.",
      state.check
        ? "The latest check found no wrong pick. Another would show whether that still holds."
        : "The picks have not been scored on fresh sizes yet.",
    ],
    request: { command: "check" },
  };
}
