// Spans of days. A day is only its name, so the arithmetic is in UTC whatever the logs' time zone.

export type Period = {
  from: string | null;
  to: string | null;
};

const DAY_MS = 86_400_000;

function dayAt(milliseconds: number): string {
  return new Date(milliseconds).toISOString().slice(0, 10);
}

function daysIn(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
}

/** The days of a row's key: YYYY-MM or YYYY-MM-DD. */
export function periodOf(key: string): Period | null {
  if (/^\d{4}-\d\d-\d\d$/.test(key)) return { from: key, to: key };
  if (!/^\d{4}-\d\d$/.test(key)) return null;
  return { from: `${key}-01`, to: dayAt(Date.UTC(Number(key.slice(0, 4)), Number(key.slice(5)), 0)) };
}

/** Logs may be years old, so these count back from their last day and not from today. */
export function presetsFor(firstDay: string, lastDay: string): (Period & { label: string })[] {
  const recent = [7, 30, 90, 365]
    .filter((days) => days < daysIn(firstDay, lastDay))
    .map((days) => ({
      label: `Last ${days} days logged`,
      from: dayAt(Date.parse(lastDay) - (days - 1) * DAY_MS),
      to: lastDay,
    }));
  const [firstYear, lastYear] = [parseInt(firstDay), parseInt(lastDay)];
  const years = Array.from({ length: lastYear - firstYear + 1 }, (_, index) => lastYear - index).map(
    (year) => ({
      label: String(year),
      from: `${year}-01-01`,
      to: `${year}-12-31`,
    }),
  );
  return [{ label: "All time", from: null, to: null }, ...recent, ...years];
}
