// What the server sends (docs/internals/dashboard.md). Times are in seconds.
import type { Verification } from "../support/matrix";

export type ByTarget = Record<string, number | null>;

export interface Device {
  id: string;
  name: string;
  usable: boolean;
  reason: string;
  notes: string;
  memory_bytes: number;
  software: boolean;
  self_check: "passed" | "failed" | "not run";
  key: string;
  start_seconds: number;
}

export interface Size {
  shape: string;
  units: number;
}

export interface Rate extends Size {
  id: string;
  seconds: number;
  samples: number;
}

export interface PayOff {
  id: string;
  against: string;
  compared: boolean;
  from?: Size;
  /** Of a user's kernel over ordinary calls, at its largest size. */
  gain?: number;
}

/** Whose a kernel or a call is. What is not known is empty or 0. */
export interface Label {
  function: string;
  builtin: string;
  file: string;
  line: number;
}

export interface Named {
  op: string;
  label?: Label;
}

export interface Kernel extends Named {
  rates: Rate[];
  curve: (Size & { seconds: ByTarget; winner: string })[];
  payoffs: PayOff[];
}

interface About {
  op: string;
  shape: string;
  target: string;
}

export interface RecentCall extends About, Named {
  time: number;
  program: string;
  pid: number;
  seconds: number | null;
  predicted: number | null;
  reason: string;
  kernel_reason?: string;
}

export interface Case extends About {
  best: string;
  right: boolean;
  seconds: ByTarget;
  predicted: ByTarget;
}

export interface State {
  release: string;
  profile: { path: string | null; newer: boolean };
  devices: Device[];
  kernels: Kernel[];
  recent: RecentCall[];
  check: { time: number; cases: Case[] } | null;
  verify: Verification | null;
}

export interface Score {
  cases: number;
  right_percent: number;
  lost_percent: number;
  error_percent: number;
}

export interface Trained {
  mode: string;
  level: string;
  probes: number;
  rounds: number;
  kept_rounds: number;
  kept: boolean;
  /** It took the place of all that was known. */
  reset?: boolean;
  stopped?: boolean;
  before?: Score;
  after?: Score;
}

export type Entry = { time: number; seconds: number } & (
  ({ command: "train" } & Trained) | ({ command: "check" } & Score) | { command: "forget" }
);

export interface Probe extends About {
  work: number;
  seconds: number;
}

export interface Round {
  round: number;
  old: Score;
  new: Score;
  kept: boolean;
  only_gaps: boolean;
}

export type Verdict =
  | ({ event: "train" } & Trained)
  | ({ event: "check" } & Score)
  | { event: "verify"; passed: number; failed: number; skipped: number };

export type JobEvent =
  | Verdict
  | ({ event: "probe" } & Probe)
  | ({ event: "case" } & Case)
  | ({ event: "round" } & Round)
  | ({ event: "failure"; reason: string } & About)
  | { event: "warning"; message: string };

export interface Job {
  id: number;
  arguments: string[];
  running: boolean;
  stopped: boolean;
  status: number | null;
  failure: string;
  started: number;
  ended: number | null;
  progress: { activity: string; fraction: number | null } | null;
  counts: Record<string, number | undefined>;
}

export interface JobReport {
  job: Job | null;
  /** The latest look for devices. */
  search: Job | null;
  next: number;
  events: JobEvent[];
}

export type Options = Record<string, string | number | boolean>;

export interface JobRequest {
  command: "train" | "check" | "verify" | "info";
  options?: Options;
}

/** The server answered, and said no. */
export class Refusal extends Error {}

/** With a body, a POST. */
export async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  const posting = {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  };
  const response = await fetch(`/api/${path}`, body && posting);
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

export const wordsOf = ({ command, options = {} }: JobRequest) => [
  "pyre",
  command,
  ...Object.entries(options).flatMap(([name, value]) =>
    value === false ? [] : value === true ? [`--${name}`] : [`--${name}`, String(value)],
  ),
];
