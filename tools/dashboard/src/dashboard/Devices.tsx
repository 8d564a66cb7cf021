import { targetColour } from "../ui/colours";
import { bytes, count, counted, duration } from "../ui/format";
import { sum } from "../ui/numbers";
import { Badge, Card, Facts, Notice } from "../ui/parts";
import { Table } from "../ui/Table";
import type { Device, Kernel, State } from "./api";
import { nameOf, placeOf, rateText } from "./kernels";
import { fastest } from "./Performance";

function selfCheck({ id, self_check }: Device) {
  if (self_check === "passed") return <Badge tone="good">Passed, bit for bit</Badge>;
  if (self_check === "failed") return <Badge tone="bad">Failed</Badge>;
  return id.startsWith("cpu") ? "None: the CPU is what the others are checked against" : "Not run";
}

function Learned({ id, kernels }: { id: string; kernels: Kernel[] }) {
  const rows = kernels
    .map(({ op, label, rates }) => ({ op, label, rates: rates.filter((rate) => rate.id === id) }))
    .filter(({ rates }) => rates.length > 0);
  if (rows.length === 0) return <p className="muted">Nothing is learned of it yet.</p>;
  return (
    <Table
      label={`Learned of ${id}`}
      rows={rows}
      pageSize={6}
      columns={[
        {
          title: "Learned",
          cell: (row) => (
            <>
              {nameOf(row)} <span className="muted">{placeOf(row.label)}</span>
            </>
          ),
        },
        { title: "Sizes", kind: "number", cell: ({ rates }) => rates.length },
        {
          title: "Samples",
          kind: "number",
          cell: ({ rates }) => count(sum(rates.map((rate) => rate.samples))),
        },
        {
          title: "Best rate",
          kind: "number",
          cell: ({ op, rates }) => rateText(op, fastest(rates).units, fastest(rates).seconds),
        },
      ]}
    />
  );
}

function DeviceCard({ device, state }: { device: Device; state: State }) {
  const { id, name, usable, reason } = device;
  const present = device.key !== "";
  const cells = state.verify?.cells.filter(({ target }) => target === id) ?? [];
  const passed = cells.filter(({ status }) => status === "pass").length;
  const tone = usable ? "good" : device.self_check === "failed" ? "bad" : "quiet";
  return (
    <div className="device-card" style={{ borderTopColor: usable ? targetColour(id) : undefined }}>
      <Card
        title={id}
        about={present ? name : "No device of this kind is known"}
        aside={<Badge tone={tone}>{usable ? "Usable" : "Left out"}</Badge>}
      >
        <Facts
          facts={[
            ["Why left out", reason],
            ["Kind", device.software && "Software, running on the CPU"],
            ["Memory", device.memory_bytes > 0 && bytes(device.memory_bytes)],
            ["Notes", device.notes],
            ["Starts in", device.start_seconds > 0 && duration(device.start_seconds)],
            ["Self-check", present && selfCheck(device)],
            ["Latest verify", cells.length > 0 && `${passed} of ${counted(cells.length, "case")} passed`],
          ]}
        />
        {present && <Learned id={id} kernels={state.kernels} />}
      </Card>
    </div>
  );
}

export function Devices({ state }: { state: State }) {
  const { path, newer } = state.profile;
  const usableFirst = state.devices.toSorted((a, b) => Number(b.usable) - Number(a.usable));
  return (
    <>
      {state.devices.every(({ id, usable }) => !usable || id.startsWith("cpu")) && (
        <Notice tone="quiet">
          No GPU is in use. Pyre still chooses between one thread and all of them, with the same results.
        </Notice>
      )}
      <div className="grid devices">
        {usableFirst.map((device) => (
          <DeviceCard key={device.id} device={device} state={state} />
        ))}
      </div>
      <Card title="Profile" about="Where this machine keeps what it learns">
        <Facts
          facts={[
            ["Path", path ? <code>{path}</code> : "None, since the profile is off"],
            ["State", newer && "Written by a later release, so it is neither read nor changed"],
            ["Release", state.release],
          ]}
        />
      </Card>
    </>
  );
}
