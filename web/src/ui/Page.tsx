// The parts that pages are laid out with.
import { Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

interface Titled {
  title: string;
  about?: ReactNode;
  controls?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, controls, children }: Titled) {
  useDocumentTitle(`${title} · ferry`);
  return (
    <Stack>
      <Group justify="space-between" align="flex-end">
        <div className="name">
          <Title size={26}>{title}</Title>
          <Text component="div" c="dimmed" mt={2}>
            {about}
          </Text>
        </div>
        {controls}
      </Group>
      {children}
    </Stack>
  );
}

export function Card({ title, about, controls, children }: Titled) {
  return (
    <Stack component="section" className="card" aria-label={title} gap="sm">
      <Group justify="space-between" gap="xs" mih={30}>
        <Group className="name" gap="2px 10px" align="baseline">
          <Title order={2} size={16}>
            {title}
          </Title>
          <Text component="div" c="dimmed">
            {about}
          </Text>
        </Group>
        {controls}
      </Group>
      {children}
    </Stack>
  );
}

export function Subheading({ children }: { children: ReactNode }) {
  return (
    <Title order={3} size={14}>
      {children}
    </Title>
  );
}

/** One entry of a `<dl className="figures">`. */
export function Figure({ label, value, note }: { label: string; value: string; note?: ReactNode }) {
  return (
    <div>
      <Text component="dt" size="xs" fw={600} c="dimmed">
        {label}
      </Text>
      <Text component="dd" fz={22} fw={650} lh={1.35}>
        {value}
      </Text>
      {note && (
        <Text component="dd" size="xs" c="dimmed">
          {note}
        </Text>
      )}
    </div>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  if (notes.length === 0) return null;
  return (
    <Text size="xs" c="dimmed">
      {notes.join(" ")}
    </Text>
  );
}

/** What to do first, where there is nothing to show. */
export function FirstStep({
  title,
  commands,
  children,
}: {
  title: string;
  commands: string[];
  children: ReactNode;
}) {
  return (
    <Stack align="center" gap="xs" py={40} maw={620} mx="auto">
      <Text fz={18} fw={650} ta="center">
        {title}
      </Text>
      <Text c="dimmed" ta="center">
        {children}
      </Text>
      <pre className="terminal">{commands.join("\n")}</pre>
    </Stack>
  );
}
