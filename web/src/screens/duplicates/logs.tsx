import { Badge, Button, Group, Stack } from "@mantine/core";
import { IconArrowsSplit, IconGavel } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { api } from "@/api/client";
import { capitalised, EmptyState, List, Loaded, number, RelativeTime } from "@/ui";
import { ClusterLink } from "./Search";
import { label, STORES, type Store, useDeciding, useStoreParams } from "./shared";

const PAGE = 50;

/** One more row than a page is asked for, to know whether there is another. */
function usePages() {
  const [offset, setOffset] = useState(0);
  function paged<Row>(rows: Row[], list: (page: Row[]) => ReactNode) {
    return (
      <Stack gap="sm">
        {list(rows.slice(0, PAGE))}
        {(offset > 0 || rows.length > PAGE) && (
          <Group justify="end" gap="xs">
            <Button variant="default" disabled={!offset} onClick={() => setOffset(offset - PAGE)}>
              Newer
            </Button>
            <Button variant="default" disabled={rows.length <= PAGE} onClick={() => setOffset(offset + PAGE)}>
              Older
            </Button>
          </Group>
        )}
      </Stack>
    );
  }
  return { window: { offset, limit: PAGE + 1 }, paged };
}

export function Decisions({ store }: { store: Store }) {
  const { window, paged } = usePages();
  const query = api.useQuery("get", `${STORES}/{name}/decisions`, {
    params: { ...useStoreParams(store), query: window },
  });
  const { mutate } = useDeciding(store);
  return (
    <Loaded query={query}>
      {(all) =>
        paged(all, (rows) => (
          <List
            rows={rows}
            name={({ left, right }) => `${label(left)} and ${label(right)}`}
            empty={<EmptyState icon={IconGavel} title="Nothing has been decided" />}
            columns={[
              { title: "Record", cell: ({ left }) => label(left) },
              { title: "Other record", cell: ({ right }) => label(right) },
              {
                title: "Decision",
                cell: ({ same }) => <Badge color={same ? "green" : "red"}>{same ? "Same" : "Not the same"}</Badge>,
              },
              { title: "By", cell: ({ decided_by }) => decided_by },
              { title: "When", width: 140, cell: ({ time }) => <RelativeTime time={time} /> },
            ]}
            actions={({ left, right }) => [{ label: "Withdraw", onClick: () => mutate({ left, right, same: null }) }]}
          />
        ))
      }
    </Loaded>
  );
}

export function Changes({ store }: { store: Store }) {
  const { window, paged } = usePages();
  const query = api.useQuery("get", `${STORES}/{name}/changes`, {
    params: { ...useStoreParams(store), query: { ...window, newest_first: true } },
  });
  return (
    <Loaded query={query}>
      {(all) =>
        paged(all, (rows) => (
          <List
            rows={rows}
            name={(one) => `${one.version} ${one.change} ${one.old_cluster_id} ${one.new_cluster_id}`}
            empty={
              <EmptyState icon={IconArrowsSplit} title="No cluster has been merged or split">
                Whenever a load or a decision moves records to another cluster id, it is listed here.
              </EmptyState>
            }
            columns={[
              { title: "Change", cell: ({ change }) => capitalised(change) },
              { title: "From cluster", cell: ({ old_cluster_id }) => old_cluster_id },
              { title: "To cluster", cell: ({ new_cluster_id }) => <ClusterLink id={new_cluster_id} /> },
              { title: "Records", align: "right", width: 100, cell: ({ records }) => number(records) },
              { title: "Version", align: "right", width: 100, cell: ({ version }) => version },
              { title: "When", width: 140, cell: ({ time }) => <RelativeTime time={time} /> },
            ]}
          />
        ))
      }
    </Loaded>
  );
}
