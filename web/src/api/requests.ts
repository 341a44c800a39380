// The server's rules for any request: 202 means "ask again", and an error says what to try next.
import { setServerGone } from "./serverGone";

const ASK_AGAIN_MS = 300;

export class Problem extends Error {
  constructor(
    what: string,
    readonly next = "",
    readonly isServerGone = false,
  ) {
    super(what);
  }
}

export function asProblem(error: unknown): Problem {
  return error instanceof Problem ? error : new Problem(String(error));
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function send(path: string, options: RequestInit): Promise<Response> {
  const response = await fetch(path, { cache: "no-store", ...options }).catch(() => null);
  options.signal?.throwIfAborted();
  const isGone = response === null || response.status === 401;
  setServerGone(isGone);
  if (isGone) throw new Problem("ferry web does not answer.", "", true);
  if (response.ok) return response;
  const said = (await response.json().catch(() => ({}))) as { error?: string; next?: string };
  throw new Problem(said.error ?? `The server answered with status ${response.status}.`, said.next);
}

/** Waits for as long as the cluster takes, without holding one of the browser's few connections. */
export async function get(path: string, signal?: AbortSignal): Promise<Response> {
  for (;;) {
    const response = await send(path, { signal });
    if (response.status !== 202) return response;
    await response.text();
    await pause(ASK_AGAIN_MS);
  }
}

export async function getJson<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await (await get(path, signal)).json()) as T;
}

export async function postJson<T>(path: string, body: object): Promise<T> {
  const headers = { "Content-Type": "application/json" };
  return (await (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json()) as T;
}
