// The latest job as it happens: its rounds, probes, checks and verdict.
import { count, duration, percent, shapeText } from "../ui/format";
import { useNow } from "../ui/hooks";
import { Badge, Card, Empty, Notice, Stat, Target } from "../ui/parts";
import { linkTo } from "../ui/route";
import { Table, type Column } from "../ui/Table";
import type { Case, Job, Probe, Round } from "./api";
import type { JobLog } from "./jobLog";
import { rateText } from "./kernels";
import type { Live } from "./live";
import { activities, Ending } from "./Outcome";
import { figures } from "./Trend";

const roundColumns: Column<Round>[] = [
  { title: "Round", cell: ({ round }) => round },
  ...(Object.keys(figures) as (keyof typeof figures)[]).map((figure): Column<Round> => ({
    title: figures[figure].title,
    kind: "number",
    cell: (round) => (
      <>
        <span className="muted">{percent(round.old[figure])} → </span>
        {percent(round.new[figure])}
      </>
    ),
  })),
  {
    title: "Outcome",
    cell: ({ kept, only_gaps }) => (
      <Badge tone={kept ? "good" : "warn"}>
        {only_gaps ? "Kept where nothing was known" : kept ? "Kept" : "Scored worse, not kept"}
      </Badge>
    ),
  },
];

const probeColumns: Column<Probe>[] = [
  { title: "Probe", cell: ({ op, shape }) => `${op} ${shapeText(shape)}` },
  { title: "Target", cell: ({ target }) => <Target id={target} /> },
  { title: "Took", kind: "number", cell: ({ seconds }) => duration(seconds) },
  { title: "Rate", kind: "number", cell: ({ op, work, seconds }) => rateText(op, work, seconds) },
];

const caseColumns: Column<Case>[] = [
  { title: "Case", cell: ({ op, shape }) => `${op} ${shapeText(shape)}` },
  { title: "Pick", cell: ({ target }) => <Target id={target} /> },
  { title: "Predicted", kind: "number", cell: ({ predicted, target }) => duration(predicted[target]) },
  { title: "Took", kind: "number", cell: ({ seconds, target }) => duration(seconds[target]) },
  {
    title: "Verdict",
    cell: ({ right, best }) => <Badge tone={right ? "good" : "bad"}>{right ? "Right" : `${best} won`}</Badge>,
  },
];

function useElapsed(job: Job) {
  const now = useNow(job.running);
  return Math.max(0, job.ended ? job.ended - job.started : Math.round(now - job.started));
}

/** A running job, on every page. */
export function JobBanner({ job, stop }: { job: Job; stop: () => void }) {
  const elapsed = useElapsed(job);
  return (
    <div className="banner" role="region" aria-label="Running job">
      <i className="pulse" />
      <a href={linkTo("training")}>{activities[job.arguments[0]]}</a>
      <span className="muted activity">{job.stopped ? "stopping" : job.progress?.activity}</span>
      <progress value={job.progress?.fraction ?? undefined} aria-label="Progress of this step" />
      <span className="muted">{duration(elapsed)}</span>
      <button className="small" onClick={stop} disabled={job.stopped}>
        Stop
      </button>
    </div>
  );
}

function Details({ job, log, isSaved }: { job: Job; log: JobLog; isSaved: boolean }) {
  const elapsed = useElapsed(job);
  const waiting = (what: string) => (
    <Empty title={job.running ? `No ${what} yet` : `No ${what} were reported`} />
  );
  const training = job.arguments[0] === "train";
  return (
    <>
      <Card
        title={job.running ? "This job" : "The latest job"}
        about={<code>pyre {job.arguments.join(" ")}</code>}
        aside={<Badge tone={job.running ? "accent" : "quiet"}>{job.running ? "Running" : "Ended"}</Badge>}
      >
        {!job.running && <Ending job={job} log={log} isSaved={isSaved} />}
        {[...log.failures, ...log.warnings].slice(-3).map((failure, index) => (
          <Notice key={index} tone="warn">
            {failure}
          </Notice>
        ))}
        <div className="stats bare">
          <Stat label="Time" value={duration(elapsed)} />
          {training && <Stat label="Rounds" value={count(job.counts.round ?? 0)} />}
          {training && <Stat label="Probes" value={count(job.counts.probe ?? 0)} />}
          <Stat label="Checks" value={count(job.counts.case ?? job.counts.cell ?? 0)} />
        </div>
        {log.rounds.length > 0 && (
          <Table label="Rounds" rows={log.rounds.toReversed()} columns={roundColumns} pageSize={6} />
        )}
      </Card>
      <div className={training ? "grid halves" : "grid"}>
        {training && (
          <Card title="Probes" about="What it learns from, the latest first">
            <Table
              label="Probes"
              rows={log.probes.toReversed()}
              columns={probeColumns}
              pageSize={8}
              empty={waiting("probes")}
            />
          </Card>
        )}
        {job.arguments[0] !== "verify" && (
          <Card title="Checks" about="Fresh sizes that judge the picks, the latest first">
            <Table
              label="Checks"
              rows={log.cases.toReversed()}
              columns={caseColumns}
              pageSize={8}
              empty={waiting("checks")}
            />
          </Card>
        )}
      </div>
    </>
  );
}

export function JobView({ live: { log, state } }: { live: Live }) {
  if (log.job)
    return <Details key={log.job.id} job={log.job} log={log} isSaved={Boolean(state.profile.path)} />;
  return (
    <Card title="The latest job">
      <Empty title="Nothing has been started here yet">
        Rounds, probes, checks and the verdict appear as they happen. Other programs slow the timings, so
        train while the machine is quiet.
      </Empty>
    </Card>
  );
}
