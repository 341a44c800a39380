// What a part of a page shows while its data is slow, or cannot be had.
import { Alert, Group, Loader, Skeleton, Text } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import type { Answer } from "../api/answers";
import { capitalized } from "../text/format";
import { Icon } from "./Icon";

const SLOW_MS = 1500;

export function Warning({ what, next }: { what: string; next?: string }) {
  const [headline = "", ...details] = what.split("\n");
  return (
    <Alert
      color="orange"
      icon={<Icon name="warning" />}
      p="sm"
      className="name"
      style={{ whiteSpace: "pre-wrap" }}
    >
      <Text fw={600}>{capitalized(headline)}</Text>
      {details.length > 0 && <Text>{details.join("\n")}</Text>}
      {next && <Text>Try: {next}</Text>}
    </Alert>
  );
}

/** Appears only after a moment, so that an ordinary poll shows nothing. */
function Asking({ from }: { from: string }) {
  const [isSlow, setSlow] = useState(false);
  useTimeout(() => setSlow(true), SLOW_MS, { autoInvoke: true });
  if (!isSlow) return null;
  return (
    <Group role="status" className="asking" gap={8}>
      <Loader size={14} />
      <Text c="dimmed">Asking {from}…</Text>
    </Group>
  );
}

interface NoticeProps {
  answer: Answer<unknown>;
  /** Who is being asked. */
  from: string;
  /** Whether a problem should say so too. */
  named?: boolean;
}

export function Notice({ answer: { problem, isAsking }, from, named }: NoticeProps) {
  if (problem?.isServerGone) return null;
  if (problem)
    return <Warning what={named ? `On ${from}: ${problem.message}` : problem.message} next={problem.next} />;
  return isAsking && <Asking from={from} />;
}

export function Answered<T>({
  answer,
  from,
  children,
}: {
  answer: Answer<T>;
  from: string;
  children: (data: T) => ReactNode;
}) {
  return (
    <>
      <Notice answer={answer} from={from} />
      {answer.data === undefined
        ? !answer.problem && <Skeleton height={96} aria-busy />
        : children(answer.data)}
    </>
  );
}
