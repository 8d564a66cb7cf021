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

// Kept here, since reading `system.matches` just as it changes can swallow its event.
let theme: "light" | "dark" = "light";
const current = () => theme;

function apply() {
  theme = (chosen ? chosen === "dark" : system.matches) ? "dark" : "light";
  document.documentElement.dataset.theme = theme;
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
