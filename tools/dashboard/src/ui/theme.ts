import { useSyncExternalStore } from "react";

const storageKey = "pyre-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();
let chosen: string | null = null;

// A browser may deny a local file its storage. The choice then lasts as long as the page.
function withStorage(action: (storage: Storage) => void) {
  try {
    action(localStorage);
  } catch {
    return;
  }
}

const current = () => ((chosen ? chosen === "dark" : system.matches) ? "dark" : "light");

function apply() {
  document.documentElement.dataset.theme = current();
  listeners.forEach((listener) => listener());
}

withStorage((storage) => (chosen = storage.getItem(storageKey)));
system.addEventListener("change", apply);
apply();

export function toggleTheme() {
  const next = (chosen = current() === "dark" ? "light" : "dark");
  withStorage((storage) => storage.setItem(storageKey, next));
  apply();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useTheme = () => useSyncExternalStore(subscribe, current);
