// What the timeline says of an item, and which items a search finds.
import { danger, neutral, palette, targetColour } from "../ui/colours";
import { bytes, count, shapeText } from "../ui/format";
import { unique } from "../ui/numbers";
import { calleesOf, identify, titleOfCallee, type Callee } from "./functions";
import { baseName } from "./links";
import { nameOf, placeKey, placeOfKey, type Run } from "./run";
import { totalsOf } from "./totals";
import { kindOf, kinds, rowOf, tablesOf, timesOf, type Item, type Track } from "./tracks";

export interface Pick {
  run: Run;
  item: Item;
}

export function titleOf({ run, item }: Pick) {
  const row = rowOf(item);
  switch (kindOf(item)) {
    case "call":
      return `${titleOfCallee(calleesOf(run).ofRow[row])} ${shapeText(run.calls.row(row).shape)}`;
    case "piece": {
      const { role, items, failure } = run.pieces.row(row);
      return `${failure && "failed "}${role || "piece"}${items === undefined ? "" : ` of ${count(items)}`}`;
    }
    case "transfer": {
      const transfer = run.transfers.row(row);
      return `${bytes(transfer.bytes)} ${transfer.direction}`;
    }
    case "warmup":
      return `warm-up: ${run.warmups.row(row).step}`;
    case "compile": {
      const { compiler, unit, name, cache } = run.compiles.row(row);
      return `${compiler}: ${name || nameOf(run, unit)}${cache === "hit" ? " (cached)" : ""}`;
    }
  }
}

/** A function has one colour in all runs. Those that take longest get colours of their own. */
export function coloursOf(runs: Run[]) {
  const identities = identify(runs);
  const totals = runs.flatMap((run) => totalsOf(run).kernels).sort((a, b) => b.ns - a.ns);
  const ranks = new Map(
    unique(totals.map(({ callee }) => identities.get(callee))).map((identity, rank) => [identity, rank]),
  );
  return new Map(
    [...identities].map(([callee, identity]) => [
      callee,
      palette[(ranks.get(identity) ?? 0) % palette.length],
    ]),
  );
}

export function colourerOf(
  { run, role, title }: Track,
  colours: Map<Callee, string>,
): (item: Item) => string {
  if (role === "calls") {
    const { ofRow } = calleesOf(run);
    return (item) => colours.get(ofRow[rowOf(item)]) ?? neutral;
  }
  if (role === "compilers") return () => "#7a86c2";
  const own = role === "device" ? targetColour(title) : "#5f9ea8";
  const [pieces, warmups] = [run.pieces.column("failure"), run.warmups.column("failure")];
  return (item) => {
    if (kindOf(item) === "warmup") return warmups[rowOf(item)] ? danger : neutral;
    return kindOf(item) === "piece" && pieces[rowOf(item)] ? danger : own;
  };
}

const searchedFields = [
  ["op", "function", "builtin", "shape", "target", "reason", "kernel_reason"],
  ["target", "role", "failure"],
  ["target", "direction"],
  ["target", "step", "failure"],
  ["compiler", "unit", "name", "cache", "failure"],
];

/** Each distinct string is compared once, however many items have it. */
function testFor(run: Run, word: string) {
  const has = (text: string) => text.toLowerCase().includes(word);
  const found = run.strings.map((text) => has(text) || has(nameOf(run, text)));
  const columns = tablesOf(run).map((table, kind) =>
    searchedFields[kind].map((name) => table.column(name as never)),
  );
  const ofKind = kinds.map((kind) => kind === word.replace("-", ""));
  const places = new Set(
    [...totalsOf(run).lines.keys()].filter((key) => {
      const { file, line } = placeOfKey(key);
      const name = baseName(run.sources.get(file)?.name ?? "");
      return word.includes(":") ? `${name}:${line}`.toLowerCase().endsWith(word) : has(name);
    }),
  );
  const [files, lines] = [run.calls.column("file"), run.calls.column("line")];
  return (item: Item) => {
    const row = rowOf(item);
    if (ofKind[item & 7]) return true;
    for (const column of columns[item & 7]) if (found[column[row]]) return true;
    return places.size > 0 && kindOf(item) === "call" && places.has(placeKey(files[row], lines[row]));
  };
}

/** The tracks with their matches marked, and the matches of each run in order of time. Without words, the calls. */
export function search(tracks: Track[], query: string) {
  const words = query.toLowerCase().replaceAll("×", "x").split(/\s+/).filter(Boolean);
  const runs = unique(tracks.map(({ run }) => run));
  const tests = new Map(runs.map((run) => [run, words.map((word) => testFor(run, word))]));
  const matches = new Map(runs.map((run): [Run, Item[]] => [run, []]));
  const marked = tracks.map((track): Track => {
    const found = matches.get(track.run) ?? [];
    const own = tests.get(track.run) ?? [];
    const lanes = track.lanes.map((lane) => {
      const matched = new Uint32Array(words.length ? lane.items.length + 1 : 0);
      lane.items.forEach((item, index) => {
        const match = words.length ? own.every((test) => test(item)) : track.role === "calls";
        if (words.length) matched[index + 1] = matched[index] + Number(match);
        if (match && (track.role === "calls" || kindOf(item) !== "call")) found.push(item);
      });
      return words.length ? { ...lane, matched } : lane;
    });
    return { ...track, lanes };
  });
  for (const [run, items] of matches) {
    const { start } = timesOf(run);
    items.sort((a, b) => start(a) - start(b));
  }
  return { marked, matches };
}
