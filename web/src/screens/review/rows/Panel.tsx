import { Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { api } from "@/api/client";
import { Value } from "@/grid/Value";
import { Errors, RelativeTime } from "@/ui";
import { hasRole, Pill, SET } from "../shared";
import { Verdict } from "./CellEditor";
import { OPEN, type Row } from "./model";
import classes from "./Rows.module.css";
import { useDesk } from "./useDesk";

const DONE: Record<string, string> = {
  load: "Sent",
  source: "Changed at the source, in a run",
  edit: "Edited",
  replace: "Replaced",
  undo: "Undone",
  mark_edited: "Marked as edited",
  mark_new: "Marked as new",
  approve: "Approved",
  unapprove: "Unapproved",
  delete: "Deleted",
  restore: "Restored",
  commit: "Committed",
};

function Details({ row }: { row: Row }) {
  const { set, params, undo, fail } = useDesk();
  const history = api.useQuery("get", `${SET}/rows/{row}/history`, {
    params: { path: { ...params.path, row: row.id } },
  });
  const name = (code: string) => set.definition.columns.find((column) => column.code === code)?.name;
  const changeable = hasRole(set, "editor") && OPEN.includes(row.status) && !row.deleted;
  return (
    <>
      <Group gap={6}>
        <Title order={2} mr={4}>
          Row {row.id}
        </Title>
        <Pill status={row.status} />
        {row.deleted && <Pill status="deleted" />}
      </Group>
      {row.problems.length === 0 && <Verdict good>No errors.</Verdict>}
      {row.problems.map(({ rule, message, columns, accepted }) => (
        <div key={rule + message + columns}>
          <Verdict good={accepted}>{message}</Verdict>
          <Text size="xs" c="dimmed" pl={21}>
            {[columns.map(name).join(", "), rule && `rule ${rule}`, accepted && "accepted"].filter(Boolean).join(" · ")}
          </Text>
        </div>
      ))}
      <Title order={3} mt="xs">
        History
      </Title>
      <Errors error={history.error} />
      {history.data?.toReversed().map((event) => (
        <Stack key={`${event.change} ${event.column}`} gap={0}>
          <Text size="xs" c="dimmed">
            {DONE[event.action]} by {event.by}, <RelativeTime time={event.time} />
            {changeable && event.action === "edit" && event.change === row.version && (
              <Anchor component="button" size="xs" ml={6} onClick={() => undo(event.change).catch(fail)}>
                Undo
              </Anchor>
            )}
          </Text>
          {event.column && (
            <Text className={classes.entry}>
              {name(event.column)}: <Value value={event.old} /> → <Value value={event.new} />
            </Text>
          )}
          {event.reason && <Text>{event.reason}</Text>}
        </Stack>
      ))}
    </>
  );
}

export function Panel() {
  const { focused } = useDesk();
  return (
    <aside className={classes.panel} aria-label="Row">
      {focused ? <Details row={focused} /> : <Text c="dimmed">Click a row to see its errors and its history.</Text>}
    </aside>
  );
}
