import { Anchor, Group, Text } from "@mantine/core";
import { IconCalendarTime, IconHistory, IconStack2 } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, client } from "@/api/client";
import { Value } from "@/grid/Value";
import { confirm, EmptyState, List, Loaded, RelativeTime } from "@/ui";
import {
  Counts,
  hasRole,
  keyText,
  LIST_ROWS,
  Pager,
  Pill,
  type ReviewSet,
  refreshSets,
  SET,
  useSetPath,
} from "./shared";

function columnName({ definition }: ReviewSet, code: string | null) {
  return definition.columns.find((column) => column.code === code)?.name;
}

function keyTitle(set: ReviewSet): string {
  return set.definition.key.map((code) => columnName(set, code) ?? "–").join(", ") || "Key";
}

export function Batches({ set }: { set: ReviewSet }) {
  const [offset, setOffset] = useState(0);
  const batches = api.useQuery("get", `${SET}/batches`, { params: { path: useSetPath(set.code) } });
  return (
    <Loaded query={batches}>
      {(all) => (
        <>
          <List
            rows={all.slice(offset, offset + LIST_ROWS)}
            name={(batch) => batch.name}
            empty={<EmptyState icon={IconStack2} title="No rows have been sent yet" />}
            columns={[
              {
                title: columnName(set, set.definition.batch_by) ?? "Batch",
                cell: ({ name }) => (
                  <Anchor component={Link} to={`?${new URLSearchParams({ tab: "rows", batch: name })}`} fw={500}>
                    <Value value={name || null} />
                  </Anchor>
                ),
              },
              { title: "Status", width: 140, cell: ({ status }) => <Pill status={status} /> },
              { title: "Rows", width: 380, cell: ({ counts }) => <Counts counts={counts} /> },
            ]}
          />
          <Pager offset={offset} shown={all.length - offset} onChange={setOffset} />
        </>
      )}
    </Loaded>
  );
}

export function Corrections({ set }: { set: ReviewSet }) {
  const path = useSetPath(set.code);
  const [offset, setOffset] = useState(0);
  const query = api.useQuery("get", `${SET}/corrections`, { params: { path, query: { offset, limit: LIST_ROWS } } });
  const forget = (id: number) =>
    confirm({
      title: "Forget this correction?",
      message: "If the source sends the wrong value again, it stays wrong.",
      action: "Forget",
      onConfirm: () =>
        client.DELETE(`${SET}/corrections/{id}`, { params: { path: { ...path, id } } }).then(refreshSets),
    });
  return (
    <Loaded query={query}>
      {(corrections) => (
        <>
          <List
            rows={corrections}
            name={({ id }) => `correction ${id}`}
            empty={
              <EmptyState icon={IconHistory} title="No corrections yet">
                Approved changes are remembered here. An Apply corrections step makes them again when the source sends
                the same mistake.
              </EmptyState>
            }
            columns={[
              { title: keyTitle(set), cell: ({ key }) => keyText(key) },
              { title: "Column", cell: ({ column }) => columnName(set, column) },
              {
                title: "The source sends",
                cell: ({ column, wrong }) => (column ? <Value value={wrong} /> : "This row"),
              },
              {
                title: "It becomes",
                cell: (one) => (one.column ? <Value value={one.right} /> : <Pill status="deleted" />),
              },
              { title: "Approved by", cell: ({ by }) => by },
              { title: "When", width: 140, cell: ({ time }) => <RelativeTime time={time} /> },
            ]}
            actions={({ id }) => [
              hasRole(set, "approver") && { label: "Forget", danger: true, onClick: () => forget(id) },
            ]}
          />
          <Pager offset={offset} shown={corrections.length} onChange={setOffset} />
        </>
      )}
    </Loaded>
  );
}

export function Exceptions({ set }: { set: ReviewSet }) {
  const path = useSetPath(set.code);
  const [offset, setOffset] = useState(0);
  const query = api.useQuery("get", `${SET}/exceptions`, { params: { path, query: { offset, limit: LIST_ROWS } } });
  const withdraw = (id: number) =>
    confirm({
      title: "Withdraw this exception?",
      message: "From the next run on, the row fails this rule again.",
      action: "Withdraw",
      onConfirm: () => client.DELETE(`${SET}/exceptions/{id}`, { params: { path: { ...path, id } } }).then(refreshSets),
    });
  return (
    <Loaded query={query}>
      {(exceptions) => (
        <>
          <List
            rows={exceptions}
            name={({ id }) => `exception ${id}`}
            empty={
              <EmptyState icon={IconCalendarTime} title="No exceptions">
                An approver can let a row fail a rule for a time, when approving the row or from its issue.
              </EmptyState>
            }
            columns={[
              { title: keyTitle(set), cell: ({ key }) => keyText(key) },
              { title: "Rule", cell: ({ rule }) => rule },
              { title: "Reason", cell: ({ reason }) => <Text>{reason}</Text> },
              { title: "Accepted by", cell: ({ by }) => by },
              {
                title: "Expires",
                width: 200,
                cell: ({ until }) => (
                  <Group gap="xs">
                    <RelativeTime time={until} />
                    {new Date(until) < new Date() && <Pill status="expired" />}
                  </Group>
                ),
              },
            ]}
            actions={({ id }) => [
              hasRole(set, "approver") && { label: "Withdraw", danger: true, onClick: () => withdraw(id) },
            ]}
          />
          <Pager offset={offset} shown={exceptions.length} onChange={setOffset} />
        </>
      )}
    </Loaded>
  );
}
