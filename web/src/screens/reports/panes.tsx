import { Paper, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import type { Schemas } from "@/api/client";
import { counted, number } from "@/ui";
import { chartOption } from "./chartOption";
import { ExcerptTable } from "./ExcerptTable";
import { Plot } from "./Plot";
import classes from "./panes.module.css";

type Chart = Schemas["Chart"];
type Layout = Schemas["Layout"];
type Excerpt = Schemas["Excerpt"];
type Pane = Chart | Layout | Excerpt;

interface CardProps {
  title: string;
  note?: string | null;
  className?: string;
  children: ReactNode;
}

function Card({ title, note, className, children }: CardProps) {
  return (
    <Paper component="section" aria-label={title} className={className} bd="1px solid var(--sw-line)" p="md" miw={0}>
      <Title order={3} mb="xs" lineClamp={1}>
        {title}
      </Title>
      {children}
      {note && (
        <Text size="xs" c="dimmed" mt="xs">
          {note}
        </Text>
      )}
    </Paper>
  );
}

function ChartPane({ chart }: { chart: Chart }) {
  const option = useMemo(() => chartOption(chart), [chart]);
  return (
    <Card title={chart.title} note={chart.left_out} className={classes.chart}>
      {chart.labels.length ? (
        <Plot option={option} label={chart.title} />
      ) : (
        <Text c="dimmed">There is nothing to draw.</Text>
      )}
    </Card>
  );
}

function ExcerptPane({ excerpt }: { excerpt: Excerpt }) {
  const { title, rows, count } = excerpt;
  const note = count > rows.length ? `The first ${number(rows.length)} of ${counted(count, "row")}.` : null;
  return (
    <Card title={title} note={count ? note : "There are no rows."}>
      <ExcerptTable excerpt={excerpt} />
    </Card>
  );
}

export function Shown({ pane }: { pane: Pane }) {
  if ("series" in pane) return <ChartPane chart={pane} />;
  if ("rows" in pane) return <ExcerptPane excerpt={pane} />;
  const panes = pane.panes.map((one, index) => <Shown key={index} pane={one} />);
  return (
    <Stack gap="xs" miw={0}>
      {pane.title && <Title order={3}>{pane.title}</Title>}
      {pane.layout === "stacked" ? <Stack gap="sm">{panes}</Stack> : <div className={classes.beside}>{panes}</div>}
    </Stack>
  );
}

function stepsWithin(pane: Pane): string[] {
  return "panes" in pane ? pane.panes.flatMap((one) => ("step" in one ? [one.step, ...stepsWithin(one)] : [])) : [];
}

/** A run's reports and charts. One that is part of another is shown only there. */
export function Panes({ charts, reports }: { charts: Chart[]; reports: Layout[] }) {
  const within = new Set(reports.flatMap(stepsWithin));
  return [...reports, ...charts]
    .filter(({ step }) => !within.has(step))
    .map((one) => <Shown key={one.step} pane={one} />);
}
