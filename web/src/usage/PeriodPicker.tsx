import { NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { useAddress } from "../text/address";
import { presetsFor } from "./periods";

const CUSTOM = "Chosen dates";

function DayInput({ label, day, onChange }: { label: string; day: string; onChange: (day: string) => void }) {
  // While a year is being typed it passes through 0002 and 0020, which are not worth a request.
  const [draft, setDraft] = useState<string | null>(null);
  const type = (text: string) => {
    const isWhole = /^[12]\d{3}-/.test(text);
    setDraft(isWhole ? null : text);
    if (isWhole) onChange(text);
  };
  return (
    <TextInput
      type="date"
      label={label}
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
      <DayInput label="From" day={from ?? firstDay} onChange={(day) => change({ from: day })} />
      <DayInput label="To" day={to ?? lastDay} onChange={(day) => change({ to: day })} />
    </>
  );
}
