import { Button, Text } from "@mantine/core";
import { type UIEvent, useLayoutEffect, useRef, useState } from "react";
import type { Log } from "./useLog";
import "./log.css";

const NEAR_END = 24;
const SILENCES = { waiting: "It has not started yet.", running: "It has printed nothing so far." } as Record<
  string,
  string
>;

/** It follows the end, unless its reader has scrolled up. */
export function LogText({ log: { passages, task } }: { log: Log }) {
  const box = useRef<HTMLPreElement>(null);
  const [isFollowing, setFollowing] = useState(true);
  useLayoutEffect(() => {
    if (isFollowing) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [passages, isFollowing]);

  const scrolled = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: UIEvent) =>
    setFollowing(scrollHeight - scrollTop - clientHeight < NEAR_END);

  return (
    <div className="log">
      <pre
        ref={box}
        className="terminal"
        role="log"
        aria-live="off"
        aria-label="Output"
        // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must scroll it
        tabIndex={0}
        onScroll={scrolled}
      >
        {passages.map(({ stream, text }, index) => (
          <span key={index} className={stream} title={stream === "errors" ? "Standard error" : undefined}>
            {text}
          </span>
        ))}
        {passages.length === 0 && (
          <Text span c="dimmed">
            {SILENCES[task.state] ?? "It printed nothing."}
          </Text>
        )}
      </pre>
      {!isFollowing && (
        <Button size="xs" onClick={() => setFollowing(true)}>
          Follow the end
        </Button>
      )}
    </div>
  );
}
