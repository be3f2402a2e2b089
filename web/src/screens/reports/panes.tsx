import { Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import type { Schemas } from "@/api/client";
import { Grid, tableOf } from "@/grid";
import { counted, number } from "@/ui";
import { chartOption } from "./chartOption";
import { Plot } from "./Plot";

type Chart = Schemas["Chart"];
type Layout = Schemas["Layout"];
type Excerpt = Schemas["Excerpt"];
type Pane = Chart | Layout | Excerpt;

function Card({ title, note, children }: { title: string; note?: string | null; children: ReactNode }) {
  return (
    <Paper component="section" aria-label={title} bd="1px solid var(--sw-line)" p="md" miw={0}>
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
    <Card title={chart.title} note={chart.left_out}>
      {chart.labels.length ? (
        <Plot option={option} label={chart.title} />
      ) : (
        <Text c="dimmed">There is nothing to draw.</Text>
      )}
    </Card>
  );
}

function ExcerptPane({ excerpt: { title, columns, rows, count } }: { excerpt: Excerpt }) {
  const table = useMemo(
    () =>
      tableOf(
        columns.map((name) => ({ name, type: "" })),
        rows,
      ),
    [columns, rows],
  );
  const note = count > rows.length ? `The first ${number(rows.length)} of ${counted(count, "row")}.` : null;
  return (
    <Card title={title} note={note}>
      <div style={{ height: Math.min(320, Math.max(120, 48 + 26 * rows.length)), border: "1px solid var(--sw-line)" }}>
        <Grid table={table} />
      </div>
    </Card>
  );
}

export function Shown({ pane }: { pane: Pane }) {
  if ("series" in pane) return <ChartPane chart={pane} />;
  if ("rows" in pane) return <ExcerptPane excerpt={pane} />;
  return (
    <Stack gap="xs" miw={0}>
      {pane.title && <Title order={3}>{pane.title}</Title>}
      <SimpleGrid cols={pane.layout === "stacked" ? 1 : pane.panes.length} spacing="sm">
        {pane.panes.map((one, index) => (
          <Shown key={index} pane={one} />
        ))}
      </SimpleGrid>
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
