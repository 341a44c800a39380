// Whether the last request reached a server that knows this browser. It concerns every page at once.
import { useSyncExternalStore } from "react";

let isGone = false;
const listeners = new Set<() => void>();

export function setServerGone(value: boolean) {
  isGone = value;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useServerGone(): boolean {
  return useSyncExternalStore(subscribe, () => isGone);
}
