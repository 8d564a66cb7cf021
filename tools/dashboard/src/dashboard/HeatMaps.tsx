// Kernel against size: which target wins, and how far off the predictions were.
import { danger, faded, targetColour, teal } from "../ui/colours";
import { counted, percent, shapeText } from "../ui/format";
import { groupBy, largest, median, range, smallest, unique } from "../ui/numbers";
import { Card, Empty, Key, Target } from "../ui/parts";
import type { Named, State } from "./api";
import { nameOf, originOf, powerText, unitsOfShape } from "./kernels";
import { errorsOf } from "./recommend";

interface Spot extends Named {
  power: number;
  colour: string;
  words: string;
}

const errorBands = [
  { below: 0.1, name: "under 10%", colour: faded(teal, 0.35) },
  { below: 0.25, name: "25%", colour: faded("#e5b027", 0.55) },
  { below: 0.5, name: "50%", colour: faded("#ec7a2e", 0.8) },
  { below: Infinity, name: "more", colour: danger },
];

function winnerSpots({ kernels }: State): Spot[] {
  return kernels.flatMap(({ op, label, curve }) =>
    [
      ...groupBy(
        curve.filter(({ winner }) => winner),
        ({ units }) => Math.round(Math.log2(units)),
      ),
    ].map(([power, points]) => {
      const { shape, winner } = points[points.length - 1];
      return { op, label, power, colour: targetColour(winner), words: `${shapeText(shape)}: ${winner}` };
    }),
  );
}

function errorSpots({ check, recent }: State): Spot[] {
  const checked = (check?.cases ?? []).flatMap((one) => errorsOf(one).map((error) => ({ ...one, error })));
  const called = recent.flatMap(({ op, label, shape, seconds, predicted }) =>
    seconds && predicted ? [{ op, label, shape, error: Math.abs(predicted - seconds) / seconds }] : [],
  );
  const samples = [...checked, ...called]
    .map(({ op, label, shape, error }: Named & { shape: string; error: number }) => ({
      op,
      label,
      error,
      power: Math.ceil(Math.log2(unitsOfShape(shape))),
    }))
    .filter(({ power }) => power >= 0 && power <= 64);
  return [...groupBy(samples, ({ op, power }) => `${op} ${power}`).values()].map((group) => {
    const error = median(group.map((sample) => sample.error));
    const { colour } = errorBands.find(({ below }) => error < below) ?? errorBands[errorBands.length - 1];
    const words = `off by ${percent(100 * error, 0)}, the median of ${counted(group.length, "timing")}`;
    return { ...group[group.length - 1], colour, words };
  });
}

function HeatMap({ label, spots, powers }: { label: string; spots: Spot[]; powers: number[] }) {
  const labelled = Math.ceil(powers.length / 6);
  return (
    <table className="heat" aria-label={label}>
      <tbody>
        {[...groupBy(spots, ({ op }) => op)].map(([op, row]) => (
          <tr key={op}>
            <th scope="row" title={`${nameOf(row[0])} ${originOf(row[0])}`}>
              {nameOf(row[0])}
            </th>
            {powers.map((power) => {
              const spot = row.find((one) => one.power === power);
              const words = spot && `${nameOf(spot)} near ${powerText(power)}, ${spot.words}`;
              return <td key={power} style={{ background: spot?.colour }} title={words} aria-label={words} />;
            })}
          </tr>
        ))}
      </tbody>
      <tfoot aria-hidden="true">
        <tr>
          <th />
          {powers.map((power, index) => (
            <td key={power}>{index % labelled === 0 && index < powers.length - 1 && powerText(power)}</td>
          ))}
        </tr>
      </tfoot>
    </table>
  );
}

export function HeatMaps({ state }: { state: State }) {
  const winners = winnerSpots(state);
  const errors = errorSpots(state);
  const all = [...winners, ...errors].map(({ power }) => power);
  const least = smallest(all);
  const powers = all.length ? range(largest(all) - least + 1).map((step) => least + step) : [];
  const winnerIds = unique(state.kernels.flatMap(({ curve }) => curve.map(({ winner }) => winner)));
  return (
    <div className="grid halves">
      <Card title="Winner" about="The target that Pyre picks, by units of work">
        {winners.length === 0 ? (
          <Empty title="No winner is known yet">It takes one call or one training run.</Empty>
        ) : (
          <>
            <HeatMap label="Winner by kernel and size" spots={winners} powers={powers} />
            <div className="legend">{winnerIds.map((id) => id && <Target key={id} id={id} />)}</div>
          </>
        )}
      </Card>
      <Card title="Prediction error" about="In the latest check and the latest calls, by units of work">
        {errors.length === 0 ? (
          <Empty title="No prediction has been tested yet">A check or a training run tests them.</Empty>
        ) : (
          <>
            <HeatMap label="Prediction error by kernel and size" spots={errors} powers={powers} />
            <div className="legend">
              {errorBands.map(({ name, colour }) => (
                <Key key={name} colour={colour}>
                  {name}
                </Key>
              ))}
            </div>
          </>
        )}
      </Card>
    </div>
  );
}
