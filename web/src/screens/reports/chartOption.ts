import type { EChartsCoreOption } from "echarts/core";
import type { Schemas } from "@/api/client";

type Chart = Schemas["Chart"];

const SLICES = 9;
const NAMED_BARS = 24; // up to so many, each has its label
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;
const MOMENT = /^\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?$/;

function pie(labels: string[], values: (number | null)[]): EChartsCoreOption {
  const slices = labels.map((name, index) => ({ name, value: values[index] ?? 0 })).sort((a, b) => b.value - a.value);
  if (slices.length > SLICES + 1) {
    const rest = slices.splice(SLICES);
    slices.push({ name: `${rest.length} others`, value: rest.reduce((sum, { value }) => sum + value, 0) });
  }
  return {
    tooltip: { confine: true },
    legend: { type: "scroll", bottom: 0 },
    series: [
      {
        type: "pie",
        top: 0,
        bottom: 28,
        radius: ["45%", "92%"],
        label: { position: "inside", formatter: "{d}%", color: "white" },
        percentPrecision: 0,
        minShowLabelAngle: 20,
        data: slices,
      },
    ],
  };
}

/** Points lie where their numbers or dates say; anything else is evenly spaced. */
function axisOf(kind: string, labels: string[]): "category" | "value" | "time" {
  if (kind === "bar") return "category";
  if (labels.every((label) => NUMBER.test(label))) return "value";
  return labels.every((label) => MOMENT.test(label)) ? "time" : "category";
}

export function chartOption(chart: Chart): EChartsCoreOption {
  const labels = chart.labels.map((label) =>
    label === null ? "(missing)" : /^$|^\s|\s$/.test(label) ? `“${label}”` : label,
  );
  const series = Object.entries(chart.series);
  const first = series[0]?.[1] ?? [];
  // No slice can show a negative number.
  if (chart.kind === "pie" && first.every((value) => (value ?? 0) >= 0)) return pie(labels, first);
  const type = chart.kind === "pie" ? "bar" : chart.kind;
  const axis = axisOf(type, labels);
  const named = type === "bar" && labels.length <= NAMED_BARS;
  const slanted = labels.length * Math.max(...labels.map(({ length }) => length)) > 44;
  const whole = series.every(([, values]) => values.every((value) => Number.isInteger(value ?? 0)));
  return {
    grid: { left: 0, right: 12, top: 4, bottom: series.length > 1 ? 28 : 0, outerBoundsMode: "same" },
    tooltip: { trigger: type === "scatter" ? "item" : "axis", confine: true },
    legend: { type: "scroll", show: series.length > 1, bottom: 0 },
    xAxis: {
      type: axis,
      name: chart.x,
      nameLocation: "middle",
      nameGap: 28,
      scale: true,
      splitLine: { show: false },
      axisLabel: {
        width: 90,
        overflow: "truncate",
        ...(named && { interval: 0, hideOverlap: false, rotate: slanted ? 40 : 0 }),
      },
    },
    yAxis: {
      type: "value",
      name: chart.y,
      scale: type !== "bar",
      minInterval: whole ? 1 : 0,
      nameTextStyle: { align: "left" },
    },
    series: series.map(([name, values]) => ({
      type,
      name,
      data: labels.map((label, index) => [axis === "value" ? Number(label) : label, values[index]]),
      barMaxWidth: 48,
      symbolSize: 6,
      showSymbol: labels.length < 60,
      connectNulls: true,
    })),
  };
}
