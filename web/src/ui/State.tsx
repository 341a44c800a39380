import { Center, Group, Text } from "@mantine/core";
import { capitalized } from "../text/format";
import { Icon } from "./Icon";
import { lookOf, LOOKS, stateInWords } from "./states";

export function StateMark({ state }: { state: string }) {
  const look = lookOf(state);
  return (
    <Center
      component="span"
      w={18}
      h={18}
      flex="none"
      bdrs={5}
      bg={look.colour}
      c={look === LOOKS.waiting ? undefined : "white"}
    >
      <Icon name={state === "held" ? "pause" : look.glyph} />
    </Center>
  );
}

export function State({ state, label }: { state: string; label?: string }) {
  return (
    <Group
      component="span"
      display="inline-flex"
      gap={6}
      wrap="nowrap"
      data-state={state}
      style={{ verticalAlign: "middle" }}
    >
      <StateMark state={state} />
      <Text span style={{ whiteSpace: "nowrap" }}>
        {label ?? capitalized(stateInWords(state))}
      </Text>
    </Group>
  );
}
