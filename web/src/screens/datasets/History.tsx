import { Text } from "@mantine/core";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { capitalised, describe, List, Loaded, RelativeTime } from "@/ui";
import type { Dataset } from "./shared";

export function History({ dataset }: { dataset: Dataset }) {
  const params = { path: { ...useSpace().path, name: dataset.name } };
  return (
    <Loaded query={api.useQuery("get", "/api/spaces/{space_id}/datasets/{name}/events", { params })}>
      {(events) => (
        <List
          rows={events.toReversed()}
          name={({ id }) => id}
          columns={[
            { title: "When", width: 140, cell: ({ time }) => <RelativeTime time={time} /> },
            { title: "What", width: 200, cell: ({ kind }) => capitalised(kind.replace("dataset.", "")) },
            { title: "Details", cell: ({ details }) => <Text c="dimmed">{describe(details)}</Text> },
          ]}
        />
      )}
    </Loaded>
  );
}
