import { Card, Command, Switch } from "../ui/parts";
import { setParams, useChoice } from "../ui/route";
import { wordsOf } from "./api";
import { JobView } from "./JobView";
import type { Live } from "./live";
import { allOptions, OptionsForm } from "./OptionsForm";
import { recommend } from "./recommend";

const modes = ["recommended", "custom", "forever"] as const;

export function ModeSwitch() {
  return (
    <Switch
      label="Kind of training"
      value={useChoice("mode", modes)}
      choices={[
        ["recommended", "Recommended"],
        ["custom", "Custom"],
        ["forever", "Forever"],
      ]}
      onChange={(mode) => setParams({ mode })}
    />
  );
}

function Recommended({ live }: { live: Live }) {
  const { title, reasons, request } = recommend(live.state);
  return (
    <Card title={title} about="Recommended for this machine, because:">
      <ul className="reasons">
        {reasons.map((reason) => (
          <li key={reason}>{reason}</li>
        ))}
      </ul>
      <div className="launch">
        <button className="primary" disabled={live.busy} onClick={() => live.start(request)}>
          {request.command === "check" ? "Start the check" : "Start training"}
        </button>
        {request.command !== "check" && (
          <button disabled={live.busy} onClick={() => live.start({ command: "check" })}>
            Only check
          </button>
        )}
        <Command words={wordsOf(request)} />
      </div>
    </Card>
  );
}

export function Training({ live }: { live: Live }) {
  const mode = useChoice("mode", modes);
  return (
    <>
      {mode === "recommended" && <Recommended live={live} />}
      {mode === "custom" && (
        <Card
          title="Custom"
          about="Every option of pyre train. An empty field keeps the default that it shows."
        >
          <OptionsForm live={live} shown={allOptions} action="Start training" />
        </Card>
      )}
      {mode === "forever" && (
        <Card
          title="Forever"
          about="Practises the weakest sizes round after round, and saves each round that is no worse."
        >
          <OptionsForm
            live={live}
            shown={["level", "max-work", "cpu-load", "gpu-load", "round-pause"]}
            fixed={{ forever: true }}
            action="Train until stopped"
          />
        </Card>
      )}
      <JobView live={live} />
    </>
  );
}
