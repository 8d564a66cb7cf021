import { Support, supportAbout, supportKeys } from "../support/Support";
import { Card, Empty, Notice } from "../ui/parts";
import { Shell, type Page } from "../ui/Shell";
import type { JobRequest } from "./api";
import { Devices } from "./Devices";
import { History } from "./History";
import { JobBanner } from "./JobView";
import { useLive, type Live } from "./live";
import { Overview } from "./Overview";
import { MeasureSwitch, Performance } from "./Performance";
import { ModeSwitch, Training } from "./Training";

function pagesOf(live: Live): Page[] {
  const { state, history } = live;
  const starter = (command: JobRequest["command"], words: string, className?: string) => (
    <button className={className} disabled={live.busy} onClick={() => live.start({ command })}>
      {words}
    </button>
  );
  return [
    {
      id: "overview",
      title: "Overview",
      about: "What this machine has learned, and how well it picks.",
      content: <Overview state={state} history={history} />,
    },
    {
      id: "training",
      title: "Training",
      about: "Programs learn by themselves. Training gets there sooner.",
      controls: <ModeSwitch />,
      content: <Training live={live} />,
    },
    {
      id: "performance",
      title: "Performance",
      about: "What each target is predicted to do at each size, and where it starts to pay off.",
      controls: <MeasureSwitch />,
      content: <Performance state={state} />,
    },
    {
      id: "devices",
      title: "Devices",
      about: "Where work can run, and why a device is left out.",
      controls: starter("info", "Look again"),
      content: <Devices state={state} />,
    },
    {
      id: "support",
      title: "Support",
      about: supportAbout(state.verify),
      keys: supportKeys,
      controls: state.verify && starter("verify", "Verify again"),
      content: state.verify ? (
        <Support verification={state.verify} />
      ) : (
        <Card title="The matrix">
          <Empty
            title="This machine has not been verified yet"
            action={starter("verify", "Verify now", "primary")}
          >
            <code>pyre verify</code> runs each operation at each edge size on each target, and fills this
            page.
          </Empty>
        </Card>
      ),
    },
    {
      id: "history",
      title: "History",
      about: "Every training run and check on this machine.",
      content: <History history={history} />,
    },
  ];
}

export function Dashboard() {
  const { state, refused, ...rest } = useLive();
  const { trouble, log, stop } = rest;
  if (!state) return <Empty title={trouble ?? "Loading…"} />;
  // Training shows how its own jobs end. These two are started from other pages.
  const failure = ["info", "verify"].includes(log.job?.arguments[0] ?? "") && log.job?.failure;
  return (
    <Shell
      product="dashboard"
      pages={pagesOf({ ...rest, state })}
      status={
        <span className={`connection ${trouble ? "bad" : "good"}`}>{trouble ? "Offline" : "Live"}</span>
      }
      notices={
        <>
          {(trouble || refused || failure) && <Notice tone="bad">{trouble || refused || failure}</Notice>}
          {!state.profile.path && (
            <Notice tone="warn">
              The profile is off (PYRE_PROFILE), so nothing that is learned is kept or shown.
            </Notice>
          )}
          {state.profile.newer && (
            <Notice tone="warn">A later release wrote the profile, so it is neither read nor changed.</Notice>
          )}
          {log.job?.running && !trouble && <JobBanner key={log.job.id} job={log.job} stop={stop} />}
        </>
      }
    />
  );
}
