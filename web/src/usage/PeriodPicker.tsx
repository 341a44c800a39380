import { NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { useAddress } from "../text/address";
import { presetsFor } from "./periods";

const CUSTOM = "Chosen dates";

interface DayProps {
  label: string;
  day: string;
  earliest?: string;
  onChange: (day: string) => void;
}

function DayInput({ label, day, earliest = "1900-01-01", onChange }: DayProps) {
  // While a date is being typed it passes through others, such as the year 0002, that are not worth a request.
  const [draft, setDraft] = useState<string | null>(null);
  const type = (text: string) => {
    const isWhole = text >= earliest;
    setDraft(isWhole ? null : text);
    if (isWhole) onChange(text);
  };
  return (
    <TextInput
      type="date"
      label={label}
      min={earliest}
      max="2999-12-31"
      value={draft ?? day}
      onChange={(event) => type(event.currentTarget.value)}
      onBlur={() => setDraft(null)}
    />
  );
}

export function PeriodPicker({ firstDay, lastDay }: { firstDay: string; lastDay: string }) {
  const { query, change } = useAddress();
  const [from, to] = [query.get("from"), query.get("to")];
  const presets = presetsFor(firstDay, lastDay);
  const current = presets.find((preset) => preset.from === from && preset.to === to);
  const choose = (label: string) => {
    const preset = presets.find((each) => each.label === label);
    if (preset) change({ from: preset.from, to: preset.to });
  };
  return (
    <>
      <NativeSelect
        label="Period"
        data={[...presets.map(({ label }) => label), ...(current ? [] : [CUSTOM])]}
        value={current?.label ?? CUSTOM}
        onChange={(event) => choose(event.currentTarget.value)}
      />
      <DayInput
        label="From"
        day={from ?? firstDay}
        onChange={(day) => change({ from: day, to: to !== null && to < day ? null : to })}
      />
      <DayInput
        label="To"
        day={to ?? lastDay}
        earliest={from ?? undefined}
        onChange={(day) => change({ to: day })}
      />
    </>
  );
}
