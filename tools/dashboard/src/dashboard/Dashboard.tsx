import { Support, supportAbout, supportKeys } from "../support/Support";
import { Card, Empty, Notice } from "../ui/parts";
import { useRoute } from "../ui/route";
import { Shell, type Page } from "../ui/Shell";
import type { JobRequest } from "./api";
import { Devices } from "./Devices";
import { History } from "./History";
import { JobBanner } from "./JobView";
import { useLive, type Live } from "./live";
import { Problem, problemOf } from "./Outcome";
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
      sticky: ["mode"],
      content: <Training live={live} />,
    },
    {
      id: "performance",
      title: "Performance",
      about: "What each target is predicted to do at each size, and where it starts to pay off.",
      controls: <MeasureSwitch />,
      sticky: ["measure"],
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
      sticky: ["op", "target", "status", "q"],
      controls: state.verify && starter("verify", state.verify.partial ? "Verify all" : "Verify again"),
      content: state.verify ? (
        <Support verification={state.verify} />
      ) : (
        <Card title="The matrix">
          <Empty
            title="This machine has not been verified yet"
            action={state.profile.path && starter("verify", "Verify now", "primary")}
          >
            <code>pyre verify</code> runs each operation at each edge size on each target, and{" "}
            {state.profile.path
              ? "fills this page."
              : "with --html writes a page like this. Without a profile, this one stays empty."}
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
  const { state, refused, running, ...rest } = useLive();
  const { trouble, log, stop } = rest;
  const showsJob = useRoute().page === "training";
  if (!state) return <Empty title={trouble ?? "Loading…"} />;
  return (
    <Shell
      product="dashboard"
      pages={pagesOf({ ...rest, state })}
      status={
        <span className={`connection ${trouble ? "bad" : "good"}`}>{trouble ? "Offline" : "Live"}</span>
      }
      notices={
        <>
          {(trouble || refused) && <Notice tone="bad">{trouble || refused}</Notice>}
          <Problem key={`job ${log.job?.id}`}>{trouble || showsJob ? "" : problemOf(log.job, log)}</Problem>
          <Problem key={`search ${log.search?.id}`}>{trouble ? "" : problemOf(log.search)}</Problem>
          {!state.profile.path && (
            <Notice tone="warn">
              The profile is off (PYRE_PROFILE), so nothing that is learned is kept or shown.
            </Notice>
          )}
          {state.profile.newer && (
            <Notice tone="warn">A later release wrote the profile, so it is neither read nor changed.</Notice>
          )}
          {running && <JobBanner key={running.started} job={running} stop={stop} />}
        </>
      }
    />
  );
}
