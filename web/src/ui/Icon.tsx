/** Strokes in a box of 16 by 16. The task map draws the same ones on its canvas. */
export const STROKES = {
  tick: "M4.5 8.3l2.4 2.4 4.6-5",
  cross: "M5 5l6 6M11 5l-6 6",
  play: "M6 4.8v6.4L11.2 8z",
  dash: "M4.8 8h6.4",
  clock: "M8 4.5V8l2.6 1.6",
  pause: "M6.2 5v6M9.8 5v6",
  again: "M4.5 4v3h3M4.6 7A3.6 3.6 0 1 1 5.2 10.4",
  runs: "M2 3l3 2-3 2zM8 5h6M2 10.5h12M2 13.5h8",
  clusters: "M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.8h.5M4.5 11.3h.5",
  share: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v6l4.2 4.2",
  graph: "M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5",
  usage: "M2 14h12M4 11.5V8M8 11.5v-9M12 11.5v-6",
  light:
    "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  dark: "M6.5 2.2a6 6 0 1 0 7.3 7.3 5.5 5.5 0 0 1-7.3-7.3z",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  download: "M8 2v8M4.8 7L8 10.2 11.2 7M2.5 13.5h11",
  previous: "M10 3.5L5.5 8l4.5 4.5",
  next: "M6 3.5L10.5 8 6 12.5",
} as const;

export type IconName = keyof typeof STROKES;

export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  return (
    <svg viewBox="0 0 16 16" width={size} height={size} aria-hidden style={{ flex: "none" }}>
      <path
        d={STROKES[name]}
        fill="none"
        stroke="currentColor"
        strokeWidth={1.5}
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
