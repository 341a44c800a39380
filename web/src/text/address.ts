// Every view keeps its state in the address, so that it can be bookmarked and Back undoes a choice.
import { navigate, usePathname, useSearch } from "wouter/use-browser-location";

/** null and "" remove a parameter. */
export type Changes = Record<string, string | number | null>;

export function addressOf(path: string, changes: Changes, base: URLSearchParams | string = ""): string {
  const query = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") query.delete(name);
    else query.set(name, String(value));
  }
  const text = query.toString();
  return text ? `${path}?${text}` : path;
}

export function useAddress() {
  const path = usePathname();
  const search = useSearch();
  const hrefWith = (changes: Changes) => addressOf(path, changes, search);
  return {
    query: new URLSearchParams(search),
    hrefWith,
    change: (changes: Changes) => {
      if (hrefWith(changes) !== hrefWith({})) navigate(hrefWith(changes));
    },
    /** For typing, where each key is not worth a step of Back. */
    amend: (changes: Changes) => navigate(hrefWith(changes), { replace: true }),
  };
}

export function positiveInteger(text: string | null | undefined): number | null {
  return text && /^[1-9]\d{0,14}$/.test(text) ? Number(text) : null;
}
