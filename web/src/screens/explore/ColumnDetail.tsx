import { Group, SimpleGrid, Text, Title, Tooltip, UnstyledButton } from "@mantine/core";
import type { ReactNode } from "react";
import { Value } from "@/grid/Value";
import { counted, number, TypeChip } from "@/ui";
import classes from "./Explore.module.css";
import type { Behind, Figures } from "./findings";
import { share } from "./share";
import type { Test } from "./tests";

interface Props {
  figures: Figures;
  behind: Behind;
  onOpen: (test: Test) => void;
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <Text size="xs" c="dimmed" fw={500}>
        {title}
      </Text>
      {children}
    </section>
  );
}

function Summary({ figures, behind, onOpen }: Props) {
  const { min, max, min_length, max_length, mean, deviation, missing, rows, distinct } = figures;
  const rounded = (value?: number | null) =>
    value?.toLocaleString("en", { maximumSignificantDigits: 7, useGrouping: false });
  const repeats = rows - missing > distinct;
  const lines: [string, string | number | null | undefined, (Test | false)?][] = [
    ["Missing", number(missing), missing > 0 && behind.value(null)],
    [repeats ? "Distinct, with repeats" : "Distinct", number(distinct), repeats && behind.repeated()],
    ["Least", min, min != null && behind.size(min)],
    ["Greatest", max, max != null && behind.size(max)],
    ["Shortest", min_length, min_length != null && behind.length(min_length)],
    ["Longest", max_length, max_length != null && behind.length(max_length)],
    ["Lower quartile", figures.lower_quartile],
    ["Upper quartile", figures.upper_quartile],
    ["Median", figures.median],
    ["Mean", rounded(mean)],
    ["Deviation", rounded(deviation)],
  ];
  return (
    <SimpleGrid cols={2} spacing="md" verticalSpacing={0} mx={-6}>
      {lines.map(([label, value, test]) => {
        if (value == null) return null;
        const content = (
          <>
            <Text span c="dimmed" miw="max-content">
              {label}
            </Text>
            <Text span truncate c={test ? "var(--mantine-color-anchor)" : undefined}>
              <Value value={String(value)} />
            </Text>
          </>
        );
        return test ? (
          <UnstyledButton key={label} className={classes.line} onClick={() => onOpen(test)}>
            {content}
          </UnstyledButton>
        ) : (
          <div key={label} className={classes.line}>
            {content}
          </div>
        );
      })}
    </SimpleGrid>
  );
}

function Histogram({ figures, behind, onOpen }: Props) {
  const bins = figures.histogram;
  if (bins.length < 2) return null;
  const most = Math.max(...bins.map(({ rows }) => rows));
  const edges = bins.flatMap(({ start, end }) => [start, end]).filter((edge) => edge !== null);
  return (
    <Part title={figures.histogram_of === "length" ? "Lengths" : "Distribution"}>
      <div className={classes.bins}>
        {bins.map((bin) => {
          const test = behind.bin(bin);
          const label = `${test.says.replace(/^(is|has a) /, "")}: ${counted(bin.rows, "row")}`;
          return (
            <Tooltip key={label} label={label} openDelay={0}>
              <UnstyledButton
                className={classes.bin}
                aria-label={label}
                data-open={!bin.start || !bin.end || undefined}
                onClick={() => onOpen(test)}
              >
                <span style={{ height: bin.rows && `max(2px, ${(100 * bin.rows) / most}%)` }} />
              </UnstyledButton>
            </Tooltip>
          );
        })}
      </div>
      <Group justify="space-between" fz="xs" c="dimmed">
        <span>{edges[0]}</span>
        <span>{edges.at(-1)}</span>
      </Group>
    </Part>
  );
}

export function ColumnDetail(props: Props) {
  const { figures, behind, onOpen } = props;
  const present = figures.rows - figures.missing;
  const list = (title: string, items: { value: string; rows: number }[], test: (value: string) => Test) =>
    items.length > 0 && (
      <Part title={title}>
        {items.map(({ value, rows }) => (
          <UnstyledButton
            key={value}
            className={classes.line}
            style={{ "--share": `${(100 * rows) / present}%` }}
            onClick={() => onOpen(test(value))}
          >
            <span>
              <Value value={value} />
            </span>
            <span>{number(rows)}</span>
            <Text span c="dimmed" w={44} ta="right">
              {share(rows, present)}
            </Text>
          </UnstyledButton>
        ))}
      </Part>
    );
  const formats = figures.formats.map(({ format, rows }) => ({ value: format, rows }));
  const outliers = [...figures.low_outliers, ...figures.high_outliers];
  const rare = figures.least_common.filter(({ value }) => !figures.most_common.some((one) => one.value === value));
  return (
    <aside className={classes.detail} aria-label={`Profile of ${figures.name}`}>
      <div>
        <Group gap="xs" mb={4} wrap="nowrap">
          <Title order={2} lineClamp={1}>
            {figures.name}
          </Title>
          <TypeChip type={figures.type} />
        </Group>
        {figures.remark && <Text c="orange">{figures.remark}</Text>}
        <Summary {...props} />
      </div>
      <Histogram {...props} />
      {list(
        present > figures.distinct ? "Most common values" : "Some values, of which none repeats",
        figures.most_common,
        (value) => behind.value(value),
      )}
      {list(`Formats (${number(figures.format_count)})`, formats, (format) => behind.format(format))}
      {list("Likely placeholders", figures.placeholders, (value) => behind.value(value))}
      {list("Furthest outliers", outliers, (value) => behind.size(value))}
      {present > figures.distinct && list("Least common values", rare, (value) => behind.value(value))}
    </aside>
  );
}
