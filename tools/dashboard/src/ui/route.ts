// Everything worth a link is in the address: #/PAGE?NAME=VALUE.
import { useSyncExternalStore } from "react";

export type Params = Record<string, string | number | undefined>;

function parse() {
  const [, page, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { page, params: new URLSearchParams(query) };
}

let route = parse();
const listeners = new Set<() => void>();

function update() {
  route = parse();
  listeners.forEach((listener) => listener());
}

addEventListener("hashchange", update);

export function linkTo(page: string, params: Params = {}) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${page}${query && "?"}${query}`;
}

/** Changes the page's own state, without adding to the browser's history. */
export function setParams(changes: Params) {
  location.replace(linkTo(route.page, { ...Object.fromEntries(route.params), ...changes }));
  update();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useRoute = () => useSyncExternalStore(subscribe, () => route);

export const useParam = (name: string) => useRoute().params.get(name) ?? "";

/** The first choice, unless the address names another. */
export function useChoice<T extends string>(name: string, choices: readonly T[]) {
  const given = useParam(name);
  return choices.find((choice) => choice === given) ?? choices[0];
}
