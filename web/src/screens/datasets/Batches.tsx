import { Button, Checkbox } from "@mantine/core";
import { IconStack2 } from "@tabler/icons-react";
import { useState } from "react";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, counted, EmptyState, fileSize, List, number, RelativeTime } from "@/ui";
import { type Dataset, refreshDatasets } from "./shared";

export function Batches({ dataset }: { dataset: Dataset }) {
  const path = { ...useSpace().path, name: dataset.name };
  const [ticked, setTicked] = useState<number[]>([]);
  const chosen = dataset.batches.filter((batch) => ticked.includes(batch.number));
  const remove = (some: Schemas["DatasetBatch"][]) =>
    confirm({
      title: some.length > 1 ? `Delete ${some.length} batches?` : `Delete batch ${some[0]?.number}?`,
      message: `${counted(
        some.reduce((sum, { rows }) => sum + rows, 0),
        "row",
      )} will be deleted for good.`,
      action: some.length > 1 ? "Delete batches" : "Delete batch",
      onConfirm: () =>
        client
          .DELETE("/api/spaces/{space_id}/datasets/{name}/batches", {
            params: { path, query: { number: some.map((batch) => batch.number) } },
          })
          .then(refreshDatasets),
    });
  const tick = ({ number: id }: Schemas["DatasetBatch"]) => (
    <Checkbox
      label={id}
      aria-label={`Select batch ${id}`}
      checked={ticked.includes(id)}
      onChange={({ target }) => setTicked(target.checked ? [...ticked, id] : ticked.filter((one) => one !== id))}
    />
  );
  return (
    <>
      <List
        rows={dataset.batches.toReversed()}
        name={(batch) => `batch ${batch.number}`}
        empty={
          <EmptyState icon={IconStack2} title="No batches">
            Drop a file here, or let a workflow take a snapshot into this dataset.
          </EmptyState>
        }
        columns={[
          { title: "Batch", width: 90, cell: tick },
          {
            title: "From",
            cell: ({ file, sheet }) => (file ? [file, sheet].filter(Boolean).join(" · ") : "A workflow"),
          },
          { title: "Source", cell: ({ source }) => source },
          { title: "Rows", align: "right", cell: ({ rows }) => number(rows) },
          { title: "Size", align: "right", cell: ({ bytes }) => fileSize(bytes) },
          { title: "Loaded", width: 140, cell: ({ loaded_at }) => <RelativeTime time={loaded_at} /> },
        ]}
        actions={(batch) => [{ label: "Delete", danger: true, onClick: () => remove([batch]) }]}
      />
      {chosen.length > 0 && (
        <Button mt="xs" color="red" onClick={() => remove(chosen)}>
          Delete selected
        </Button>
      )}
    </>
  );
}
