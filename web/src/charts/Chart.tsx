// ECharts in React. Everything, tooltips too, is drawn on a canvas, so no name can become markup.
import { useComputedColorScheme } from "@mantine/core";
import { BarChart, type BarSeriesOption } from "echarts/charts";
import {
  GridComponent,
  type GridComponentOption,
  TooltipComponent,
  type TooltipComponentOption,
} from "echarts/components";
import { type ComposeOption, type ECharts, getInstanceByDom, init, use as register } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useEffect, useEffectEvent, useRef } from "react";
import { chartTheme } from "./chartTheme";

register([BarChart, GridComponent, TooltipComponent, CanvasRenderer]);

export type ChartOption = ComposeOption<BarSeriesOption | GridComponentOption | TooltipComponentOption>;

interface Props {
  /** What it shows, for those who cannot see it. */
  label: string;
  height: number;
  option: ChartOption;
  /** These two are given a position on the axis of categories. */
  describe: (index: number) => string[];
  onPick?: (index: number) => void;
  id?: string;
}

/** ECharts would take `{a|b}` for a style. */
function literally(text: string): string {
  return text.replaceAll("{", "{\u200b");
}

function categoryOf(item: { value?: unknown; dataIndex: number }): number {
  return Array.isArray(item.value) ? Number(item.value[1]) : item.dataIndex;
}

export function Chart({ label, height, option, describe, onPick, id }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<ECharts>(null);
  const scheme = useComputedColorScheme("light", { getInitialValueInEffect: false });
  const pick = useEffectEvent((index: number) => onPick?.(index));
  const tooltipOf = useEffectEvent((index: number) => literally(describe(index).join("\n")));

  useEffect(() => {
    if (!element.current) return undefined;
    const made = init(element.current, chartTheme(scheme));
    chart.current = made;
    // Anywhere in a column, since a bar can be too small to hit.
    made.getZr().on("click", ({ offsetX, offsetY }) => {
      if (made.containPixel("grid", [offsetX, offsetY]))
        pick(made.convertFromPixel({ xAxisIndex: 0 }, offsetX));
    });
    const observer = new ResizeObserver(() => made.resize());
    observer.observe(element.current);
    return () => {
      observer.disconnect();
      made.dispose();
    };
  }, [scheme]);

  useEffect(() => {
    const tooltip: TooltipComponentOption = {
      renderMode: "richText",
      trigger: "axis",
      confine: true,
      axisPointer: { type: "shadow" },
      formatter: (items) => {
        const [first] = [items].flat();
        return first ? tooltipOf(categoryOf(first)) : "";
      },
    };
    chart.current?.setOption({ animation: false, tooltip, ...option }, { replaceMerge: "series" });
  }, [option, scheme]);

  return <div ref={element} id={id} role="img" aria-label={label} style={{ height, overflow: "hidden" }} />;
}

/** The chart with this id, as the address of a PNG image. */
export function imageOf(id: string): string | undefined {
  const element = document.getElementById(id);
  const backgroundColor = getComputedStyle(document.body).getPropertyValue("--mantine-color-body");
  return (element ? getInstanceByDom(element) : undefined)?.getDataURL({ pixelRatio: 2, backgroundColor });
}
