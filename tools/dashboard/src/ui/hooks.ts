import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";

/** Keys that act anywhere on the page, except while typing. The handler says whether it took the key. */
export function useKeys(handle: (key: string) => boolean) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const typing = event.target instanceof Element && event.target.matches("input, select, textarea");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (!typing && !modified && !event.defaultPrevented && handle(event.key)) event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** A ref for an element, and that element's inner size. */
export function useSize<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}

const remembered = new Map<string, unknown>();

/** State that outlives its component, as a form's values outlive a visit to another page. */
export function useRemembered<T>(name: string, first: T) {
  const [value, setValue] = useState(() => (remembered.get(name) as T | undefined) ?? first);
  const change = (next: T) => {
    remembered.set(name, next);
    setValue(next);
  };
  return [value, change] as const;
}

/** Unix seconds, renewed every second while `ticking`. */
export function useNow(ticking: boolean) {
  const [now, setNow] = useState(() => Date.now() / 1000);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now() / 1000), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}
