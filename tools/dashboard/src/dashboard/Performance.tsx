import { duration, missing, shapeText } from "../ui/format";
import { groupBy } from "../ui/numbers";
import { Card, Empty, Switch, Target } from "../ui/parts";
import { setParams, useChoice } from "../ui/route";
import { Table } from "../ui/Table";
import type { Kernel, PayOff, Rate, State } from "./api";
import { aboutOp, nameOf, originOf, rateText, shortHash, targetsOf, titleOf, trainable } from "./kernels";
import { TrainLink } from "./Overview";
import { SpeedChart } from "./SpeedChart";

const measures = ["speed", "time"] as const;

export function MeasureSwitch() {
  return (
    <Switch
      label="Measure"
      value={useChoice("measure", measures)}
      choices={[
        ["speed", "Speed"],
        ["time", "Time"],
      ]}
      onChange={(measure) => setParams({ measure })}
    />
  );
}

function payOffText(payOff?: PayOff) {
  if (!payOff) return "The baseline";
  if (!payOff.compared) return `Cannot be compared with ${payOff.against} yet`;
  const gain = payOff.gain && `${Number(payOff.gain.toPrecision(2))} times as fast as ${payOff.against}`;
  if (gain)
    return (
      <>
        At its largest size, <strong>{gain}</strong>
      </>
    );
  if (!payOff.from) return `Does not pay off against ${payOff.against} at the largest size measured`;
  return (
    <>
      Pays off against {payOff.against} from about <strong>{shapeText(payOff.from.shape)}</strong>
    </>
  );
}

export const fastest = (rates: Rate[]) =>
  rates.reduce((best, rate) => (rate.units / rate.seconds > best.units / best.seconds ? rate : best));

function Measurements({ kernel }: { kernel: Kernel }) {
  const bySize = groupBy(
    kernel.rates.toSorted((a, b) => a.units - b.units),
    ({ shape }) => shape,
  );
  const timeOn = (id: string) => (rates: Rate[]) => {
    const rate = rates.find((one) => one.id === id);
    return rate ? `${duration(rate.seconds)} (${rate.samples})` : missing;
  };
  return (
    <details>
      <summary>The measurements: time (samples)</summary>
      <Table
        label={`Measurements of ${nameOf(kernel)}`}
        rows={[...bySize.values()]}
        columns={[
          { title: "Size", cell: ([{ shape }]) => shapeText(shape) },
          ...targetsOf(kernel).map((id) => ({ title: id, kind: "number" as const, cell: timeOn(id) })),
        ]}
      />
    </details>
  );
}

function KernelCard({ kernel }: { kernel: Kernel }) {
  const measure = useChoice("measure", measures);
  const { op, rates, payoffs } = kernel;
  const { unit, work } = aboutOp(op);
  const title = titleOf(kernel);
  if (rates.length === 0)
    return (
      <Card title={title} about={op}>
        <Empty title="Not measured yet" action={<TrainLink />} />
      </Card>
    );
  return (
    <Card
      title={title}
      about={[originOf(kernel), shortHash(op), `${measure === "time" ? "time" : unit} by ${work}`]
        .filter(Boolean)
        .join(" · ")}
    >
      <div className="with-side">
        <div>
          <SpeedChart kernel={kernel} measure={measure} height={230} />
        </div>
        <ul className="payoffs" aria-label="Where each target pays off">
          {[...groupBy(rates, ({ id }) => id)].map(([id, own]) => (
            <li key={id}>
              <div className="spread">
                <Target id={id} />
                <span>up to {rateText(op, fastest(own).units, fastest(own).seconds)}</span>
              </div>
              <p className="muted">{payOffText(payoffs.find((payOff) => payOff.id === id))}</p>
            </li>
          ))}
        </ul>
      </div>
      <Measurements kernel={kernel} />
    </Card>
  );
}

export function Performance({ state }: { state: State }) {
  return (
    <>
      {state.kernels.map((kernel) => (
        <KernelCard key={kernel.op} kernel={kernel} />
      ))}
      {state.kernels.every(({ op }) => trainable.includes(op)) && (
        <p className="muted">
          A function of your own gets a chart here once a script has run it as a kernel.
        </p>
      )}
    </>
  );
}
