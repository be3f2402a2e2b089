import { IconStack2 } from "@tabler/icons-react";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, counted, EmptyState, fileSize, List, number, RelativeTime } from "@/ui";
import { type Dataset, refreshDatasets } from "./shared";

export function Batches({ dataset }: { dataset: Dataset }) {
  const path = { ...useSpace().path, name: dataset.name };
  const remove = (batch: Schemas["DatasetBatch"]) =>
    confirm({
      title: `Delete batch ${batch.number}?`,
      message: `Its ${counted(batch.rows, "row")} will be deleted for good.`,
      action: "Delete batch",
      onConfirm: () =>
        client
          .DELETE("/api/spaces/{space_id}/datasets/{name}/batches/{number}", {
            params: { path: { ...path, number: batch.number } },
          })
          .then(refreshDatasets),
    });
  return (
    <List
      rows={dataset.batches.toReversed()}
      name={(batch) => `batch ${batch.number}`}
      empty={
        <EmptyState icon={IconStack2} title="No batches">
          Drop a file here, or let a workflow take a snapshot into this dataset.
        </EmptyState>
      }
      columns={[
        { title: "Batch", width: 80, cell: (batch) => batch.number },
        { title: "From", cell: ({ file, sheet }) => (file ? [file, sheet].filter(Boolean).join(" · ") : "A workflow") },
        { title: "Source", cell: ({ source }) => source },
        { title: "Rows", align: "right", cell: ({ rows }) => number(rows) },
        { title: "Size", align: "right", cell: ({ bytes }) => fileSize(bytes) },
        { title: "Loaded", width: 140, cell: ({ loaded_at }) => <RelativeTime time={loaded_at} /> },
      ]}
      actions={(batch) => [{ label: "Delete", danger: true, onClick: () => remove(batch) }]}
    />
  );
}
