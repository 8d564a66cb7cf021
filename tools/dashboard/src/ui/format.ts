export const missing = "–";

type Maybe = number | null | undefined;

export const isKnown = (value: Maybe): value is number => typeof value === "number" && Number.isFinite(value);

/** Three significant digits, without trailing zeros. */
const short = (value: number) => String(Number(value.toPrecision(3)));

function scaled(value: number, base: number, names: string[]) {
  let step = 0;
  for (; step < names.length - 1 && Math.abs(value) >= 999.5; step++) value /= base;
  return `${short(value)} ${names[step]}`;
}

export function duration(seconds: Maybe) {
  if (!isKnown(seconds)) return missing;
  if (seconds === 0) return "0 s";
  if (seconds < 99.95) return scaled(seconds * 1e9, 1000, ["ns", "µs", "ms", "s"]);
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

export const nanoseconds = (time: Maybe) => duration(isKnown(time) ? time / 1e9 : null);

export const bytes = (size: Maybe) =>
  isKnown(size) ? scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]) : missing;

/** Such as "3.2 G", to be followed by a unit or trimmed. */
export const magnitude = (value: number) => scaled(value, 1000, ["", "k", "M", "G", "T", "P", "E"]);

export const percent = (value: Maybe, digits = 1) => (isKnown(value) ? `${value.toFixed(digits)}%` : missing);

export const count = (value: number) => value.toLocaleString("en-US");

export const counted = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** By its signature. */
export const isLambda = (name: string) => name.startsWith("forge(");

export const shapeText = (shape: string) => shape.replaceAll("x", "×");

export const dateTime = (unixSeconds: number) =>
  new Date(unixSeconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** With its date, unless that is today's. */
export function clockTime(unixSeconds: number) {
  const time = new Date(unixSeconds * 1000);
  return time.toDateString() === new Date().toDateString()
    ? time.toLocaleTimeString()
    : dateTime(unixSeconds);
}

/** As a POSIX shell reads it. */
export const commandLine = (words: string[]) =>
  words.map((word) => (/^[\w.,:/=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
