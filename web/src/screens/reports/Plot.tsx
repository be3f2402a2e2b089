import { useComputedColorScheme, useMantineTheme } from "@mantine/core";
import { BarChart, LineChart, PieChart, ScatterChart } from "echarts/charts";
import { GridComponent, LegendScrollComponent, TooltipComponent } from "echarts/components";
import { type EChartsCoreOption, init, use as register } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { useEffect, useRef } from "react";

register([
  BarChart,
  LineChart,
  PieChart,
  ScatterChart,
  GridComponent,
  LegendScrollComponent,
  TooltipComponent,
  SVGRenderer,
]);

const SERIES = "#2aa396 #3b82d9 #e08a1e #c9508a #8669d8 #7f9a26 #2aa3d4 #a5683a #d0533f #7c8798".split(" ");

interface Props {
  /** Memoised. A tooltip must have no `formatter`, whose result ECharts would take for markup. */
  option: EChartsCoreOption;
  label: string;
  height?: number;
}

/** An ECharts chart in the studio's colours, as wide as its place. */
export function Plot({ option, label, height = 280 }: Props) {
  const place = useRef<HTMLDivElement>(null);
  const dark = useComputedColorScheme() === "dark";
  const { colors, fontFamily, white } = useMantineTheme();
  useEffect(() => {
    if (!place.current) return;
    const [text, line, paper] = dark
      ? [colors.dark[1], colors.dark[5], colors.dark[7]]
      : [colors.gray[7], colors.gray[2], white];
    const lineStyle = { color: line };
    const axis = {
      axisLabel: { color: text, hideOverlap: true },
      nameTextStyle: { color: text },
      axisLine: { lineStyle },
      axisTick: { lineStyle },
      splitLine: { lineStyle },
    };
    const theme = {
      color: SERIES,
      textStyle: { fontFamily },
      categoryAxis: axis,
      valueAxis: axis,
      timeAxis: axis,
      pie: { itemStyle: { borderColor: paper, borderWidth: 1 } },
      legend: { textStyle: { color: text }, pageTextStyle: { color: text }, itemWidth: 12, itemHeight: 8 },
      tooltip: { backgroundColor: paper, borderColor: line, textStyle: { color: text, fontSize: 12 } },
    };
    const chart = init(place.current, theme, { renderer: "svg" });
    chart.setOption({ animation: false, ...option });
    const watcher = new ResizeObserver(() => chart.resize());
    watcher.observe(place.current);
    return () => {
      watcher.disconnect();
      chart.dispose();
    };
  }, [option, dark, colors, fontFamily, white]);
  return <div ref={place} role="img" aria-label={label} style={{ height, overflow: "hidden" }} />;
}
