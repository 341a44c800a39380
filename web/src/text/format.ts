// Amounts in the spellings that ferry's commands print and accept.

const UNKNOWN = "–";
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const TWO_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export type Format = (value: number | null) => string;

function orUnknown(format: (value: number) => string): Format {
  return (value) => (value === null ? UNKNOWN : format(value));
}

export const amount = orUnknown((value) => (value < 10 ? TWO_DIGITS : WHOLE).format(value));
export const hours = orUnknown((value) => (value > 0 && value < 0.01 ? "<0.01" : amount(value)));
export const compact = orUnknown((value) => COMPACT.format(value));
export const percent = orUnknown((part) => (part > 0 && part < 0.001 ? "<0.1%" : `${amount(100 * part)}%`));
export const moment = orUnknown((unixSeconds) => MOMENT.format(1000 * unixSeconds));

export const size = orUnknown((bytes) => {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 5);
  return amount(bytes / 1024 ** power) + "BKMGTP".charAt(power);
});

const TIME_UNITS = [
  [86400, "d", 3600, "h"],
  [3600, "h", 60, "m"],
  [60, "m", 1, "s"],
] as const;

export const span = orUnknown((seconds) => {
  if (seconds > 0 && seconds < 0.1) return `${amount(1000 * seconds)}ms`;
  const whole = Math.round(seconds);
  for (const [large, largeName, small, smallName] of TIME_UNITS) {
    if (whole < large) continue;
    const rest = Math.floor((whole % large) / small);
    return `${Math.floor(whole / large)}${largeName}${rest > 0 ? `${rest}${smallName}` : ""}`;
  }
  return `${amount(Math.max(seconds, 0))}s`;
});

export function counted(count: number, noun: string): string {
  return `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function parameters(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

/** Joins the parts that there are. */
export function listed(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
