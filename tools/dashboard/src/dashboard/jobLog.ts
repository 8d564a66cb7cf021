// What is kept of a job's events. Each list is bounded, since Forever never ends.
import type { Case, Job, JobReport, Probe, Round, Verdict } from "./api";

export const mostKept = 200;

export interface JobLog {
  job: Job | null;
  search: Job | null;
  next: number;
  probes: Probe[];
  cases: Case[];
  rounds: Round[];
  failures: string[];
  warnings: string[];
  verdict?: Verdict;
}

export const emptyLog: JobLog = {
  job: null,
  search: null,
  next: 0,
  probes: [],
  cases: [],
  rounds: [],
  failures: [],
  warnings: [],
};

export function absorb(before: JobLog, { job, search, next, events }: JobReport): JobLog {
  const log = job?.id === before.job?.id ? before : emptyLog;
  const extended = <T>(kept: T[], fresh: T[]) => (fresh.length ? kept.concat(fresh).slice(-mostKept) : kept);
  const failures = events
    .filter((one) => one.event === "failure")
    .map(({ op, shape, target, reason }) => `${op} ${shape}: ${target} ${reason}`);
  return {
    job,
    search,
    next,
    probes: extended(
      log.probes,
      events.filter((one) => one.event === "probe"),
    ),
    cases: extended(
      log.cases,
      events.filter((one) => one.event === "case"),
    ),
    rounds: extended(
      log.rounds,
      events.filter((one) => one.event === "round"),
    ),
    failures: extended(log.failures, failures),
    warnings: extended(
      log.warnings,
      events.filter((one) => one.event === "warning").map(({ message }) => message),
    ),
    verdict:
      events.find((one) => one.event === "train" || one.event === "check" || one.event === "verify") ??
      log.verdict,
  };
}
