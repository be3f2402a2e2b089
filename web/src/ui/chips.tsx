import { Badge, Loader } from "@mantine/core";
import { IconTag } from "@tabler/icons-react";
import { capitalised } from "./format";

const STATUS_COLORS = {
  green: ["done", "succeeded", "passed", "active"],
  red: ["failed"],
  orange: ["stopped", "warning", "interrupted"],
  blue: ["running"],
};

export function StatusBadge({ status, label }: { status: string; label?: string }) {
  const color = Object.entries(STATUS_COLORS).find(([, statuses]) => statuses.includes(status))?.[0] ?? "gray";
  return (
    <Badge color={color} miw="max-content" leftSection={status === "running" && <Loader size={9} color={color} />}>
      {label ?? capitalised(status)}
    </Badge>
  );
}

const TYPE_COLORS: Record<string, string> = {
  integer: "blue",
  decimal: "blue",
  float: "blue",
  boolean: "orange",
  date: "violet",
  datetime: "violet",
  time: "violet",
  list: "pink",
  record: "pink",
};

export function TypeChip({ type }: { type: string }) {
  const kind = type.split(/\W/)[0] ?? type;
  return (
    <Badge color={TYPE_COLORS[kind] ?? "gray"} px={5} miw="max-content" title={type}>
      {kind}
    </Badge>
  );
}

export function TagChip({ tag }: { tag: string }) {
  return (
    <Badge px={5} leftSection={<IconTag size={10} />} title={tag}>
      {tag}
    </Badge>
  );
}
