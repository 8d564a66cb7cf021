import { clamp, range, sum } from "../ui/numbers";

export const runsForForecast = 3;
const runsFitted = 8;
const runsAhead = 3;

/** Keeps the logarithm of a perfect score finite. In points. */
const floor = 0.1;

/**
 * The next values of a shortfall in percent, if it goes on changing by the same factor with each run.
 * The trend starts from the latest value and is damped, since a few noisy runs say little.
 */
export function forecast(shortfalls: number[]) {
  const logs = shortfalls.slice(-runsFitted).map((value) => Math.log(Math.max(value, 0) + floor));
  const offsets = logs.map((_, index) => index - (logs.length - 1) / 2);
  const slope = sum(offsets.map((x, index) => x * logs[index])) / sum(offsets.map((x) => x * x));
  const damped = (steps: number) => clamp(slope, -1, 0.5) * (1 - 0.5 ** steps);
  return range(runsAhead).map((step) =>
    clamp(Math.exp(logs[logs.length - 1] + damped(step + 1)) - floor, 0, 100),
  );
}
