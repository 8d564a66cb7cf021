// One listing. Only the lines in sight are in the document, since optimised code can run to thousands.
import { useEffect, useEffectEvent, useMemo, useState, type KeyboardEvent, type ReactNode } from "react";
import { counted } from "../ui/format";
import { useSize } from "../ui/hooks";
import { clamp, largest } from "../ui/numbers";
import type { Line } from "./listings";

const lineHeight = 19;
const linesBeyond = 12;
const longestLine = 2000;

/** The source line that is pointed at, and the pane in which that happened. */
export interface Pointer {
  place: number;
  pane?: string;
}

interface Props {
  title: string;
  lines: Line[];
  pointer: Pointer;
  point: (pointer: Pointer) => void;
  pin: (pointer: Pointer) => void;
  /** The mouse then moves nothing. */
  isPinned: boolean;
  /** Shown to the left of each line. */
  margin?: (line: Line) => ReactNode;
}

const tokens = /("(?:[^"\\]|\\.)*")|((?:\/\/|(?<=^|\s)[;#] ).*$)|([%@$][\w.]+|\br\d+\b)|(\b\d[\w.]*)/g;
const tokenClasses = ["text", "remark", "name", "number"];

/** Enough colour to give the eye a hold, in any of the languages. */
function coloured(text: string) {
  const parts: ReactNode[] = [];
  let done = 0;
  for (const match of text.matchAll(tokens)) {
    const kind = tokenClasses[match.slice(1).findIndex(Boolean)];
    parts.push(
      text.slice(done, match.index),
      <span key={match.index} className={`token-${kind}`}>
        {match[0]}
      </span>,
    );
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

export function Pane({ title, lines, pointer, point, pin, isPinned, margin }: Props) {
  const [scroller, { height }] = useSize<HTMLDivElement>();
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState(-1);
  const widest = useMemo(() => Math.min(longestLine, largest(lines.map(({ text }) => text.length))), [lines]);
  const lit = useMemo(
    () =>
      pointer.place ? lines.flatMap(({ place }, index) => (place === pointer.place ? [index] : [])) : [],
    [lines, pointer.place],
  );

  function reveal(indices: number[]) {
    const element = scroller.current;
    if (!element || indices.length === 0) return;
    const inSight = (index: number) =>
      index * lineHeight >= element.scrollTop &&
      (index + 1) * lineHeight <= element.scrollTop + element.clientHeight;
    if (!indices.some(inSight)) element.scrollTop = indices[0] * lineHeight - element.clientHeight / 4;
  }

  const follow = useEffectEvent(() => pointer.pane !== title && reveal(lit));
  useEffect(() => void follow(), [lit]);

  function onKey(event: KeyboardEvent) {
    const direction = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    if (event.key === "Enter" && pointer.place) pin(pointer);
    if (!direction || lines.length === 0) return;
    event.preventDefault();
    const next = clamp((cursor < 0 ? (lit[0] ?? -1) : cursor) + direction, 0, lines.length - 1);
    setCursor(next);
    point({ place: lines[next].place, pane: title });
    reveal([next]);
  }

  const first = Math.max(0, Math.floor(top / lineHeight) - linesBeyond);
  const shown = lines.slice(first, Math.ceil((top + height) / lineHeight) + linesBeyond);
  return (
    <section className="pane" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <span className="muted">
          {lit.length > 0 && !margin && `${lit.length} of `}
          {counted(lines.length, "line")}
        </span>
      </header>
      <div
        ref={scroller}
        tabIndex={0}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
        onKeyDown={onKey}
        onBlur={() => setCursor(-1)}
      >
        <div
          style={{
            height: lines.length * lineHeight,
            paddingTop: first * lineHeight,
            minWidth: `${widest + 10}ch`,
          }}
        >
          {shown.map((line, offset) => {
            const index = first + offset;
            const classes = [
              "line",
              line.change,
              line.place && line.place === pointer.place && (isPinned ? "lit pinned" : "lit"),
              index === cursor && "cursor",
            ];
            return (
              <div
                key={index}
                className={classes.filter(Boolean).join(" ")}
                onMouseMove={() =>
                  !isPinned &&
                  line.place &&
                  line.place !== pointer.place &&
                  point({ place: line.place, pane: title })
                }
                onClick={() => line.place && pin({ place: line.place, pane: title })}
              >
                {margin?.(line)}
                <b>{line.change ? (line.change === "added" ? "+" : "−") : index + 1}</b>
                <code>{coloured(line.text.slice(0, longestLine))}</code>
              </div>
            );
          })}
        </div>
      </div>
    </section>
  );
}
