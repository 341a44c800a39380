import { FONT } from "../shell/theme";
import { BLUE, type Pattern } from "../ui/states";

const INKS = {
  light: { text: "#212529", dimmed: "#5c6670", line: "#e1e5ea", paper: "#ffffff" },
  dark: { text: "#e3e6ea", dimmed: "#a3abb5", line: "#323841", paper: "#272c33" },
};

export function chartTheme(scheme: keyof typeof INKS) {
  const { text, dimmed, line, paper } = INKS[scheme];
  const axis = {
    axisLabel: { color: dimmed, hideOverlap: true },
    axisLine: { lineStyle: { color: line } },
    axisTick: { show: false },
    nameTextStyle: { color: dimmed },
    splitLine: { lineStyle: { color: line } },
  };
  return {
    color: [BLUE],
    textStyle: { fontFamily: FONT },
    grid: { left: 2, right: 8, top: 10, bottom: 2 },
    categoryAxis: axis,
    valueAxis: axis,
    tooltip: { backgroundColor: paper, borderColor: line, textStyle: { color: text, fontSize: 12 } },
  };
}

/** The patterns of styles.css, as ECharts draws them. */
export const DECALS = {
  hatched: { color: "#ffffff88", dashArrayX: [1, 0], dashArrayY: [2, 3], rotation: Math.PI / 4 },
  barred: { color: "#ffffff88", dashArrayX: [1, 0], dashArrayY: [2, 3], rotation: Math.PI / 2 },
  lined: { color: "#ffffff88", dashArrayX: [1, 0], dashArrayY: [2, 3] },
  dotted: { color: "#ffffff88", symbol: "circle", dashArrayX: [2, 3], dashArrayY: [2, 3] },
} satisfies Record<Pattern, object>;

const ROUND_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400];

/** A step for an axis of seconds, which a clock would call round. */
export function timeStep(longest: number, mostSteps: number): number {
  const least = longest / mostSteps;
  return ROUND_SECONDS.find((step) => step >= least) ?? 86400 * Math.ceil(least / 86400);
}
