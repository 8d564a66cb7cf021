// The options of `pyre train` as a form. What is left empty keeps the command's own default.
import type { FormEvent } from "react";
import { useRemembered } from "../ui/hooks";
import { Command } from "../ui/parts";
import { wordsOf, type JobRequest, type Options } from "./api";
import { trainable } from "./kernels";
import type { Live } from "./live";

interface NumberOption {
  label: string;
  least: number;
  most: number;
  /** One for each level, or one for all. */
  usual: number[];
  fractional?: boolean;
}

const levels = ["quick", "normal", "deep"];

const numbers: Record<string, NumberOption> = {
  step: { label: "Powers of two between probes", least: 1, most: 12, usual: [3, 2, 1] },
  repeats: { label: "Runs of each probe", least: 1, most: 50, usual: [1, 2, 3] },
  "max-work": { label: "Largest work, as a power of two", least: 12, most: 40, usual: [34] },
  "max-probe": {
    label: "Longest probe, in s",
    least: 0.0001,
    most: 3600,
    usual: [0.25, 1, 3],
    fractional: true,
  },
  "max-mem": { label: "Largest probe, in MB", least: 1, most: 1e7, usual: [1024] },
  "cpu-load": { label: "CPU load, in percent", least: 1, most: 100, usual: [100] },
  "gpu-load": { label: "GPU load, in percent", least: 1, most: 100, usual: [100] },
  pause: { label: "Rest after each probe, in ms", least: 0, most: 3.6e6, usual: [0] },
  rounds: { label: "Most rounds", least: 1, most: 1000, usual: [6] },
  "round-pause": { label: "Rest between rounds, in s", least: 0, most: 86400, usual: [20], fractional: true },
};

const flags: Record<string, string> = {
  auto: "Practise in rounds",
  forever: "Go on until stopped",
  reset: "Forget everything first",
  "no-verify": "Keep without scoring",
  quiet: "Only the summary",
};

export const allOptions = ["level", ...Object.keys(numbers), "ops", "targets", ...Object.keys(flags)];

function applies(name: string, options: Options) {
  if (name === "rounds") return Boolean(options.auto) && !options.forever;
  if (name === "round-pause") return Boolean(options.forever);
  return name !== "no-verify" || !(options.auto || options.forever);
}

interface Props {
  live: Live;
  shown: string[];
  fixed?: Options;
  action: string;
}

export function OptionsForm({ live, shown, fixed, action }: Props) {
  const [entered, setEntered] = useRemembered<Options>(action, {});
  const set = (name: string, value: Options[string]) => setEntered({ ...entered, [name]: value });
  const all = { ...fixed, ...entered };
  const given = Object.entries(all).filter(
    ([name, value]) => value !== "" && value !== false && applies(name, all),
  );
  const request: JobRequest = { command: "train", options: Object.fromEntries(given) };
  const level = String(all.level ?? "normal");

  function submit(event: FormEvent) {
    event.preventDefault();
    const question =
      "Train from nothing? All that this machine has learned is forgotten once the new profile is saved.";
    if (!all.reset || confirm(question)) live.start(request);
  }

  const numberField = (name: string) => {
    const { label, least, most, usual, fractional } = numbers[name];
    return (
      <label key={name} className="field">
        <span>{label}</span>
        <input
          type="number"
          name={name}
          min={least}
          max={most}
          step={fractional ? "any" : 1}
          placeholder={String(usual[levels.indexOf(level)] ?? usual[0])}
          disabled={!applies(name, all)}
          value={String(all[name] ?? "")}
          onChange={(event) => set(name, event.target.value)}
        />
      </label>
    );
  };

  const tick = (key: string, words: string, checked: boolean, disabled: boolean, change: () => void) => (
    <label key={key} className="tick">
      <input type="checkbox" name={key} checked={checked} disabled={disabled} onChange={change} />
      {words}
    </label>
  );

  /** With everything ticked the option is left out, and the last tick cannot be removed. */
  const listField = (name: string, title: string, choices: string[]) => {
    const chosen = all[name] ? String(all[name]).split(",") : choices;
    const toggle = (choice: string) => {
      const next = choices.filter((one) => chosen.includes(one) !== (one === choice));
      set(name, next.length === choices.length ? "" : next.join(","));
    };
    return (
      <fieldset name={name}>
        <legend>{title}</legend>
        {choices.map((choice) => {
          const ticked = chosen.includes(choice);
          return tick(choice, choice, ticked, ticked && chosen.length === 1, () => toggle(choice));
        })}
      </fieldset>
    );
  };

  const usable = live.state.devices.filter((device) => device.usable).map(({ id }) => id);
  const shownFlags = shown.filter((name) => name in flags);
  return (
    <form onSubmit={submit}>
      <div className="fields">
        {shown.includes("level") && (
          <label className="field">
            <span>Level</span>
            <select name="level" value={level} onChange={(event) => set("level", event.target.value)}>
              {levels.map((one) => (
                <option key={one}>{one}</option>
              ))}
            </select>
          </label>
        )}
        {shown.filter((name) => name in numbers).map(numberField)}
      </div>
      <div className="ticks">
        {shown.includes("ops") && listField("ops", "Operations", trainable)}
        {shown.includes("targets") && listField("targets", "Targets", usable)}
        {shownFlags.length > 0 && (
          <fieldset>
            <legend>Manner</legend>
            {shownFlags.map((name) => {
              const possible = applies(name, all);
              return tick(name, flags[name], possible && Boolean(all[name]), !possible, () =>
                set(name, !all[name]),
              );
            })}
          </fieldset>
        )}
      </div>
      <div className="launch">
        <button className="primary" disabled={live.busy}>
          {action}
        </button>
        <Command words={wordsOf(request)} />
      </div>
    </form>
  );
}
