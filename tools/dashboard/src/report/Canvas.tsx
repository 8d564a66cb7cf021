// The timeline's surface: its labels, and what the mouse and a finger do on it.
import { useEffect, useEffectEvent, useRef, useState, type PointerEvent } from "react";
import { bytes, isKnown, nanoseconds } from "../ui/format";
import { useSize } from "../ui/hooks";
import { firstAtLeast, sum } from "../ui/numbers";
import { Target } from "../ui/parts";
import { useTheme } from "../ui/theme";
import type { Callee } from "./functions";
import { titleOf, type Pick } from "./items";
import { heightOf, hit, paint, rulerHeight, type View } from "./paint";
import { timesOf, type Track } from "./tracks";

/** In pixels: how near a pointer must be, and how far it may slip during a click. */
const slack = 3;

interface Props {
  tracks: Track[];
  colours: Map<Callee, string>;
  view: View;
  picked?: Pick;
  /** Both take shares of the width. */
  pan: (share: number) => void;
  zoom: (factor: number, around: number) => void;
  pick: (picked?: Pick) => void;
}

function memoryText({ run: { memory }, offset }: Track, time: number) {
  if (memory.length === 0) return "";
  const { resident, heap } = memory.row(Math.max(0, firstAtLeast(memory.column("t"), time - offset) - 1));
  return `${bytes(resident)} resident${isKnown(heap) ? `, the script's heap ${bytes(heap)}` : ""}`;
}

export function Canvas({ tracks, colours, view, picked, pan, zoom, pick }: Props) {
  const [canvas, { width }] = useSize<HTMLCanvasElement>();
  const [tip, setTip] = useState<{ x: number; y: number; words: string }>();
  const drag = useRef<{ x: number; travelled: number }>(null);
  const theme = useTheme();

  useEffect(() => {
    if (canvas.current) paint(canvas.current, tracks, colours, view, picked);
  }, [canvas, tracks, colours, view, picked, width, theme]);

  const onWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    setTip(undefined);
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (sideways) pan((scale * (event.deltaX || event.deltaY)) / width);
    else zoom(Math.exp((scale * event.deltaY) / 300), event.offsetX / width);
  });
  // React's own wheel listener is passive, and could not keep the page from scrolling.
  useEffect(() => {
    const element = canvas.current;
    const listener = (event: WheelEvent) => onWheel(event);
    element?.addEventListener("wheel", listener, { passive: false });
    return () => element?.removeEventListener("wheel", listener);
  }, [canvas]);

  function under({ nativeEvent: { offsetX: x, offsetY: y } }: PointerEvent) {
    const pixel = (view.to - view.from) / width;
    const time = view.from + x * pixel;
    const { track, item } = hit(tracks, y, time, slack * pixel);
    return { x, y, time, track, found: track && item !== undefined ? { run: track.run, item } : undefined };
  }

  function onMove(event: PointerEvent) {
    if (drag.current) {
      const moved = event.clientX - drag.current.x;
      drag.current = { x: event.clientX, travelled: drag.current.travelled + Math.abs(moved) };
      pan(-moved / width);
      return setTip(undefined);
    }
    const { x, y, time, track, found } = under(event);
    const words = found
      ? `${titleOf(found)}: ${nanoseconds(timesOf(found.run).length(found.item))}`
      : track?.role === "memory" && memoryText(track, time);
    setTip(words ? { x, y, words } : undefined);
  }

  return (
    <div className="timeline">
      <ul style={{ paddingTop: rulerHeight }} aria-label="Tracks">
        {tracks.map((track, index) => (
          <li
            key={index}
            className={track.role}
            style={{ height: heightOf(track) }}
            title={track.run.devices.get(track.title)?.name ?? track.title}
          >
            {track.role === "device" ? <Target id={track.title} /> : <span>{track.title}</span>}
          </li>
        ))}
      </ul>
      <div>
        <canvas
          ref={canvas}
          style={{ height: rulerHeight + sum(tracks.map(heightOf)) }}
          tabIndex={0}
          role="application"
          aria-label="Timeline. The arrow keys pan, plus and minus zoom, and n and p open the calls in turn."
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            drag.current = { x: event.clientX, travelled: 0 };
          }}
          onPointerMove={onMove}
          onPointerUp={(event) => {
            if (drag.current && drag.current.travelled <= slack) pick(under(event).found);
            drag.current = null;
          }}
          onPointerCancel={() => (drag.current = null)}
          onPointerLeave={() => setTip(undefined)}
        />
        {tip && (
          <div
            className="tip"
            style={{ top: tip.y + 16, ...(2 * tip.x < width ? { left: tip.x } : { right: width - tip.x }) }}
          >
            {tip.words}
          </div>
        )}
      </div>
    </div>
  );
}
