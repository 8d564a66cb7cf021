// Follows the server: asks for its stamps a few times a second, and fetches what has changed.
import { useEffect, useRef, useState } from "react";
import { ask, Refusal, type Entry, type Job, type JobReport, type JobRequest, type State } from "./api";
import { absorb, emptyLog, type JobLog } from "./jobLog";

const pollMilliseconds = 200;
const retryMilliseconds = 1500;

type Stamps = Partial<Record<"state" | "history" | "job", unknown>>;

interface Known {
  state?: State;
  history: Entry[];
  log: JobLog;
  /** Why the server cannot be followed. */
  trouble?: string;
  /** When it last answered, in Unix seconds, while there is trouble. */
  lostAt?: number;
}

export interface Live extends Known {
  state: State;
  busy: boolean;
  start: (request: JobRequest) => void;
  stop: () => void;
}

const explain = (error: unknown) =>
  error instanceof Refusal
    ? `The server refused: ${error.message}.`
    : "The server does not answer. If it was stopped, run pyre dashboard again and open its new link.";

async function refreshed(known: Known, before: Stamps, now: Stamps): Promise<Known> {
  const [state, history, report] = await Promise.all([
    now.state !== before.state && ask<State>("state"),
    now.history !== before.history && ask<{ history: Entry[] }>("history"),
    now.job !== before.job && ask<JobReport>(`job?since=${known.log.next}`),
  ]);
  if (!state && !history && !report && !known.trouble) return known;
  return {
    state: state || known.state,
    history: history ? history.history : known.history,
    log: report ? absorb(known.log, report) : known.log,
  };
}

/** A job ends with its server. */
const orphaned = (job: Job | null, lostAt?: number) =>
  job?.running && lostAt
    ? { ...job, running: false, ended: lostAt, failure: "The server went away while it ran." }
    : job;

/** Grows with each job that starts. */
const started = ({ job, search }: { job: Job | null; search: Job | null }) =>
  (job?.id ?? 0) + (search?.id ?? 0);

export function useLive() {
  const [known, setKnown] = useState<Known>({ history: [], log: emptyLog });
  const [refusal, setRefusal] = useState({ words: "", during: "" });
  /** Jobs are known to have started up to here, though the page may not have seen them yet. */
  const [awaited, setAwaited] = useState(0);
  const asking = useRef(false);

  useEffect(() => {
    let latest: Known = { history: [], log: emptyLog };
    let stamps: Stamps = {};
    let timer = 0;
    let following = true;
    async function poll() {
      try {
        const now = await ask<Stamps>("stamp");
        latest = await refreshed(latest, stamps, now);
        stamps = now;
      } catch (error) {
        latest = { ...latest, trouble: explain(error), lostAt: latest.lostAt ?? Date.now() / 1000 };
      }
      if (!following) return;
      setKnown(latest);
      timer = window.setTimeout(poll, latest.trouble ? retryMilliseconds : pollMilliseconds);
    }
    void poll();
    return () => {
      following = false;
      clearTimeout(timer);
    };
  }, []);

  const { lostAt } = known;
  const log = {
    ...known.log,
    job: orphaned(known.log.job, lostAt),
    search: orphaned(known.log.search, lostAt),
  };
  const running = [log.job, log.search].find((job) => job?.running) ?? undefined;
  const busy = Boolean(running || known.trouble || awaited > started(log));
  // A refusal is about the state that it met, and goes with that.
  const situation = `${started(log)} ${Boolean(running)}`;
  const refuse = (error: unknown) => setRefusal({ words: explain(error), during: situation });

  function start(request: JobRequest) {
    if (asking.current) return;
    asking.current = true;
    void ask<JobReport>("job", request)
      .then((report) => setAwaited(started(report)), refuse)
      .finally(() => (asking.current = false));
  }

  return {
    ...known,
    log,
    running,
    refused: refusal.during === situation ? refusal.words : "",
    busy,
    start,
    stop: () => void ask("job/stop", {}).catch(refuse),
  };
}
