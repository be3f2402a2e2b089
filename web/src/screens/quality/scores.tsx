import { Badge, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { capitalised, type ListColumn, number } from "@/ui";

type Counts = Pick<Schemas["Score"], "passed" | "failed" | "skipped" | "status">;

const COLORS = { green: "green", amber: "orange", red: "red", "no rows": "gray" };

/** Rounded down, so that a rule with a failure never shows 100%. */
export function percent({ passed, failed }: Counts): number | null {
  return passed + failed ? Math.floor((passed * 10_000) / (passed + failed)) / 100 : null;
}

export function percentText(counts: Counts): string {
  return percent(counts)?.toFixed(2).concat("%") ?? "–";
}

export function ScoreStatus({ status }: Pick<Counts, "status">) {
  return <Badge color={COLORS[status]}>{capitalised(status)}</Badge>;
}

export function ScoreName({ step, group, rule }: Pick<Schemas["Score"], "step" | "group" | "rule">) {
  if (rule !== null) return <Text pl="md">{rule}</Text>;
  return (
    <Text fw={600}>
      {group}{" "}
      <Text span c="dimmed" fw={400} size="xs">
        in {step}
      </Text>
    </Text>
  );
}

export function scoreColumns<Row>(counts: (row: Row) => Counts): ListColumn<Row>[] {
  const figure = (name: "passed" | "failed" | "skipped"): ListColumn<Row> => ({
    title: capitalised(name),
    width: 100,
    align: "right",
    cell: (row) => number(counts(row)[name]),
  });
  return [
    ...(["passed", "failed", "skipped"] as const).map(figure),
    { title: "Score", width: 100, align: "right", cell: (row) => percentText(counts(row)) },
    { title: "Status", width: 100, cell: (row) => <ScoreStatus status={counts(row).status} /> },
  ];
}
