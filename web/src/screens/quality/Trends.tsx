import { Anchor, Group, Paper, SimpleGrid, Text, UnstyledButton } from "@mantine/core";
import { useMemo, useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { List, RelativeTime, Section } from "@/ui";
import { Plot } from "../reports/Plot";
import { percent, percentText, ScoreStatus, scoreColumns } from "./scores";

type Series = Schemas["Series"];

function latest({ points }: Series) {
  return points.at(-1) as Schemas["Point"];
}

function Change({ series }: { series: Series }) {
  const [before, now] = series.points.slice(-2).map(percent);
  if (before == null || now == null || before === now) return null;
  return (
    <Text span size="xs" c={now > before ? "green" : "red"} title="Percentage points since the run before">
      {now > before ? "+" : "−"}
      {Math.abs(now - before).toFixed(2)}
    </Text>
  );
}

function trendOption(lines: Series[]) {
  return {
    grid: { left: 8, right: 20, top: 14, bottom: 34, outerBoundsMode: "same" },
    tooltip: {
      trigger: "axis",
      confine: true,
      valueFormatter: (value?: number) => value?.toFixed(2).concat("%") ?? "–",
    },
    legend: { type: "scroll", bottom: 0 },
    xAxis: { type: "time", minInterval: 1000 },
    yAxis: { type: "value", scale: true, max: 100, axisLabel: { formatter: "{value}%" } },
    series: lines.map(({ rule, group, points }) => ({
      type: "line",
      name: rule ?? group,
      symbolSize: 6,
      showSymbol: points.length < 60,
      data: points.map((point) => [Date.parse(point.time), percent(point)]),
    })),
  };
}

/** The scores of one `validate` step: of its groups or, once one is picked, of that group's rules. */
export function Trends({ series }: { series: Series[] }) {
  const { link } = useSpace();
  const [picked, setPicked] = useState<string>();
  const groups = series.filter(({ rule }) => rule === null);
  const open = groups.length === 1 ? groups[0]?.group : picked;
  const rules = series.filter(({ rule, group }) => rule !== null && (!open || group === open));
  const option = useMemo(
    () => trendOption(series.filter(({ rule, group }) => (open ? rule !== null && group === open : rule === null))),
    [series, open],
  );
  const { workflow, step } = series[0] as Series;
  const last = series.map(latest).reduce((one, other) => (other.run > one.run ? other : one));
  const description = (
    <>
      Step {step}, last checked{" "}
      <Anchor component={Link} to={link(`runs/${last.run}`)}>
        <RelativeTime time={last.time} />
      </Anchor>
    </>
  );
  return (
    <Section title={workflow} description={description}>
      <SimpleGrid minColWidth={148} autoFlow="auto-fill" spacing="xs" mb="xs">
        {groups.map((one) => (
          <UnstyledButton
            key={one.group}
            aria-pressed={one.group === open}
            onClick={() => setPicked(one.group === picked ? undefined : one.group)}
            bd={`1px solid var(${one.group === open ? "--mantine-primary-color-filled" : "--sw-line"})`}
            bdrs={6}
            p="xs"
          >
            <Group justify="space-between" wrap="nowrap" gap={4}>
              <Text truncate flex={1}>
                {one.group}
              </Text>
              <ScoreStatus status={latest(one).status} />
            </Group>
            <Text size="xl" fw={600}>
              {percentText(latest(one))} <Change series={one} />
            </Text>
          </UnstyledButton>
        ))}
      </SimpleGrid>
      <Paper bd="1px solid var(--sw-line)" p="sm" mb="xs">
        <Text size="xs" c="dimmed">
          {open ? `The rules of ${open}, run by run` : "The groups, run by run. Pick one to see its rules."}
        </Text>
        <Plot option={option} label={`Scores of ${workflow} over time`} height={240} />
      </Paper>
      <List
        rows={rules.toSorted((one, other) => (percent(latest(one)) ?? 0) - (percent(latest(other)) ?? 0))}
        name={({ group, rule }) => JSON.stringify([group, rule])}
        columns={[
          {
            title: "Rule",
            cell: (one) => (
              <>
                {one.rule}{" "}
                {latest(one).run !== last.run && (
                  <Text span c="dimmed" size="xs">
                    not in the last run
                  </Text>
                )}
              </>
            ),
          },
          { title: "Group", cell: ({ group }) => group },
          ...scoreColumns(latest),
          { title: "Change", width: 80, align: "right", cell: (one) => <Change series={one} /> },
        ]}
      />
    </Section>
  );
}
