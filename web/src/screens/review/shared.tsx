import { Badge, Button, Group, Progress, Stack, Text, TextInput } from "@mantine/core";
import { refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { capitalised, number } from "@/ui";

export type ReviewSet = Schemas["ReviewSetInFull"];
export type Column = ReviewSet["definition"]["columns"][number];
export type SetRole = ReviewSet["role"];
export type Status = Schemas["ReviewRow"]["status"];

export const SETS = "/api/spaces/{space_id}/review-sets";
export const SET = `${SETS}/{code}` as const;
export const SET_ROLES: SetRole[] = ["reader", "editor", "approver", "admin"];
export const STATUSES: Status[] = ["new", "edited", "approved", "committed"];
export const LIST_ROWS = 100;

const COLORS: Record<string, string> = {
  new: "blue",
  edited: "yellow",
  in_progress: "yellow",
  approved: "green",
  fixed: "green",
  deleted: "red",
  open: "red",
  reopened: "orange",
};

export function useSetPath(code: string) {
  return { ...useSpace().path, code };
}

export function hasRole(set: { role: SetRole }, role: SetRole): boolean {
  return SET_ROLES.indexOf(set.role) >= SET_ROLES.indexOf(role);
}

export function refreshSets() {
  return refresh(SETS);
}

export function Pill({ status }: { status: string }) {
  return (
    <Badge color={COLORS[status] ?? "gray"} miw="max-content">
      {capitalised(status)}
    </Badge>
  );
}

export function Counts({ counts }: { counts: Schemas["ReviewCounts"] }) {
  const present = STATUSES.filter((status) => counts[status]);
  const total = present.reduce((sum, status) => sum + counts[status], 0);
  if (!total) return <Text c="dimmed">No rows</Text>;
  return (
    <Stack gap={3}>
      <Progress.Root size={6} aria-hidden>
        {present.map((status) => (
          <Progress.Section key={status} value={(100 * counts[status]) / total} color={COLORS[status] ?? "gray.5"} />
        ))}
      </Progress.Root>
      <Text size="xs" c="dimmed">
        {present.map((status) => `${number(counts[status])} ${status}`).join(" · ")}
      </Text>
    </Stack>
  );
}

export function keyText(key: (string | null)[]): string {
  return key.map((part) => part ?? "–").join(", ");
}

export function Pager({ offset, shown, onChange }: { offset: number; shown: number; onChange: (to: number) => void }) {
  if (!offset && shown < LIST_ROWS) return null;
  return (
    <Group gap="xs" justify="end">
      <Button variant="default" disabled={!offset} onClick={() => onChange(offset - LIST_ROWS)}>
        Previous
      </Button>
      <Button variant="default" disabled={shown < LIST_ROWS} onClick={() => onChange(offset + LIST_ROWS)}>
        Next
      </Button>
    </Group>
  );
}

/** The end of that day, where the user is. */
export function endOf(day: string): string {
  return new Date(`${day}T23:59:59`).toISOString();
}

export function UntilField(props: {
  label: string;
  value: string;
  required?: boolean;
  onChange: (day: string) => void;
}) {
  return (
    <TextInput
      {...props}
      type="date"
      max="9998-12-31"
      description="Until then, a validate step with this set's exceptions skips these failures."
      onChange={(event) => props.onChange(event.target.value)}
    />
  );
}
