import { useEffect, useRef, useState } from "react";
import type { Answer } from "../../api/answers";
import { asProblem, getJson, pause } from "../../api/requests";
import type { LogNews, Task } from "../../api/runs";
import { addressOf } from "../../text/address";
import { type Passage, Transcript } from "./transcript";

const EVERY_MS = 1000;

export interface Log {
  task: Task;
  passages: Passage[];
  isCut: boolean;
}

/** Asks only for what is new, and starts afresh with each attempt. */
class Follower {
  private last?: { news: LogNews; transcript: Transcript; passages: Passage[] };

  constructor(readonly path: string) {}

  async next(era: string | null, signal: AbortSignal): Promise<Log> {
    const before = this.last?.news;
    const place = { attempt: before?.attempt ?? null, from: before?.from ?? null, era };
    const news = await getJson<LogNews>(addressOf(this.path, place), signal);
    signal.throwIfAborted();
    const same = before?.attempt === news.attempt ? this.last : undefined;
    const transcript = same?.transcript ?? new Transcript();
    transcript.add(news);
    const passages = same && news.pieces.length === 0 ? same.passages : transcript.passages();
    this.last = { news, transcript, passages };
    return { task: news.task, passages, isCut: transcript.isCut };
  }
}

/** Reads a task's log for as long as its run is live, and once in the era of its end. */
export function useLog(run: number, task: number, era: string | null): Answer<Log> {
  const path = `/api/runs/${run}/tasks/${task}`;
  const follower = useRef<Follower>(null);
  const [answer, setAnswer] = useState<Omit<Answer<Log>, "isAsking"> & { path?: string }>({});

  useEffect(() => {
    const stop = new AbortController();
    const own = follower.current?.path === path ? follower.current : new Follower(path);
    follower.current = own;
    const look = async () => {
      try {
        setAnswer({ path, data: await own.next(era, stop.signal) });
        return true;
      } catch (error) {
        if (stop.signal.aborted) return false;
        setAnswer((last) => ({
          path,
          data: last.path === path ? last.data : undefined,
          problem: asProblem(error),
        }));
        return false;
      }
    };
    const follow = async () => {
      let isRead = await look();
      while (!stop.signal.aborted && (era === null || !isRead)) {
        await pause(isRead ? EVERY_MS : 5 * EVERY_MS);
        if (!document.hidden) isRead = await look();
      }
    };
    void follow();
    return () => stop.abort();
  }, [path, era]);

  return answer.path === path ? { ...answer, isAsking: false } : { isAsking: true };
}
