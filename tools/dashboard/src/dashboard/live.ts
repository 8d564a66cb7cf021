// Follows the server: asks for its stamps a few times a second, and fetches what has changed.
import { useEffect, useState } from "react";
import { ask, Refusal, type Entry, type JobReport, type JobRequest, type State } from "./api";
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

export function useLive() {
  const [known, setKnown] = useState<Known>({ history: [], log: emptyLog });
  const [refused, setRefused] = useState("");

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
        latest = { ...latest, trouble: explain(error) };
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

  const post = (path: string, body: object) =>
    void ask(path, body).then(
      () => setRefused(""),
      (error) => setRefused(explain(error)),
    );
  return {
    ...known,
    refused,
    busy: Boolean(known.log.job?.running || known.trouble),
    start: (request: JobRequest) => post("job", request),
    stop: () => post("job/stop", {}),
  };
}
