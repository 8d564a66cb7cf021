// How a job ended, in words.
import { useState } from "react";
import { counted, percent } from "../ui/format";
import { Notice } from "../ui/parts";
import type { Job, Score, Verdict } from "./api";
import type { JobLog } from "./jobLog";

export const activities: Record<string, string> = {
  train: "Training",
  check: "Checking",
  verify: "Verifying",
  info: "Looking for devices",
};

const scoreText = (score: Score) =>
  `${percent(score.right_percent, 0)} of ${counted(score.cases, "pick")} right, ` +
  `${percent(score.lost_percent)} of time lost, predictions off by ${percent(score.error_percent)}.`;

function verdictText(verdict: Verdict, isSaved: boolean) {
  if (verdict.event === "check") return scoreText(verdict);
  if (verdict.event === "verify")
    return `${verdict.passed} passed, ${verdict.failed} failed, ${verdict.skipped} skipped.`;
  const { kept, kept_rounds, rounds, reset, after } = verdict;
  const outcome = !kept
    ? "The old profile scored better, and stays."
    : !isSaved
      ? "Nothing was kept, since the profile is off."
      : (rounds > 1 ? `${kept_rounds} of ${rounds} rounds were kept.` : "The new profile was kept.") +
        (reset ? " The old one is forgotten." : "");
  return `${outcome} ${after ? scoreText(after) : "It was not scored."}`;
}

function withoutVerdict(job: Job, { rounds }: JobLog) {
  if (job.arguments[0] !== "train") return "It recorded nothing.";
  const kept = rounds.filter((round) => round.kept).length;
  return kept > 0
    ? `${counted(kept, "round")} had been kept.`
    : "Nothing was saved, and the profile is as it was.";
}

export function Ending({ job, log, isSaved }: { job: Job; log: JobLog; isSaved: boolean }) {
  const { verdict } = log;
  if (job.failure) return <Notice tone="bad">{job.failure}</Notice>;
  const inVain = verdict?.event === "train" && !(verdict.kept && isSaved);
  const tone = job.status !== 0 ? (job.stopped ? "quiet" : "bad") : inVain ? "warn" : "good";
  return (
    <Notice tone={tone}>
      <strong>{job.stopped && job.status !== 0 ? "Stopped." : "Verdict:"}</strong>{" "}
      {verdict ? verdictText(verdict, isSaved) : withoutVerdict(job, log)}
    </Notice>
  );
}

/** What went wrong in a job that has ended, or nothing. */
export function problemOf(job: Job | null, log?: JobLog) {
  if (!job || job.running) return "";
  const verdict = log?.verdict;
  const mismatches =
    verdict?.event === "verify" && verdict.failed > 0 && `${counted(verdict.failed, "case")} failed`;
  const problem = job.failure || log?.warnings.at(-1) || mismatches;
  return problem ? `${activities[job.arguments[0]]}: ${problem}` : "";
}

/** On every page, until it is dismissed. */
export function Problem({ children }: { children: string }) {
  const [dismissed, setDismissed] = useState(false);
  if (dismissed || !children) return null;
  return (
    <Notice tone="bad">
      <div className="spread">
        <span>{children}</span>
        <button className="small" onClick={() => setDismissed(true)}>
          Dismiss
        </button>
      </div>
    </Notice>
  );
}
