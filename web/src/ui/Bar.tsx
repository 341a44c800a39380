import { Group, Text } from "@mantine/core";
import { TASK_STATES, type TaskCounts } from "../api/runs";
import { amount } from "../text/format";
import { BLUE, FAINT, LOOKS, type Pattern } from "./states";

export interface Fill {
  label: string;
  colour: string;
  pattern?: Pattern;
}

interface BarProps {
  parts: (Fill & { value: number })[];
  height?: number;
  /** What it shows, if the parts' own labels and values do not say it. */
  label?: string;
}

/** Parts of a whole. One that is not zero is never too thin to see. */
export function Bar({ parts, height = 8, label }: BarProps) {
  const shown = parts.filter((part) => part.value > 0);
  const total = shown.reduce((sum, part) => sum + part.value, 0);
  const words = label ?? shown.map((part) => `${amount(part.value)} ${part.label}`).join(", ");
  return (
    <div className="bar" role="img" aria-label={words} title={words} style={{ height }}>
      {shown.map(({ label, value, colour, pattern }) => (
        <div
          key={label}
          className={pattern}
          style={{ flex: (100 * value) / total, backgroundColor: colour }}
        />
      ))}
    </div>
  );
}

export function TaskBar({ counts, height }: { counts: Partial<TaskCounts>; height?: number }) {
  const parts = TASK_STATES.map((state) => ({ ...LOOKS[state], label: state, value: counts[state] ?? 0 }));
  return <Bar parts={parts} height={height} />;
}

/** One part, from 0 to 1. */
export function Meter({ part, label, fill }: { part: number; label: string; fill?: Omit<Fill, "label"> }) {
  const parts = [
    { colour: BLUE, ...fill, label: "part", value: part },
    { colour: FAINT, label: "rest", value: 1 - part },
  ];
  return <Bar parts={parts} label={label} />;
}

export function Legend({ fills }: { fills: Fill[] }) {
  return (
    <Group gap="4px 14px">
      {fills.map(({ label, colour, pattern }) => (
        <Group key={label} gap={5}>
          <div className={`swatch ${pattern ?? ""}`} style={{ backgroundColor: colour }} />
          <Text size="xs" c="dimmed">
            {label}
          </Text>
        </Group>
      ))}
    </Group>
  );
}
