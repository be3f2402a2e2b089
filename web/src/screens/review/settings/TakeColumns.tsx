import { Select } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client } from "@/api/client";
import { useSpace } from "@/app/session";

export type Headings = { name: string; type: string }[];

/** Those of a dataset, or of any step of a saved workflow. */
export function TakeColumns({ onTake }: { onTake: (columns: Headings) => void }) {
  const { path } = useSpace();
  const [workflow, setWorkflow] = useState<string | null>(null);
  const datasets = api.useQuery("get", "/api/spaces/{space_id}/datasets", { params: { path } }).data ?? [];
  const workflows = api.useQuery("get", "/api/spaces/{space_id}/workflows", { params: { path } }).data ?? [];
  const steps = useQuery({
    queryKey: ["columns of steps", path, workflow],
    enabled: !!workflow,
    async queryFn() {
      const name = workflow as string;
      const saved = await client.GET("/api/spaces/{space_id}/workflows/{name}", {
        params: { path: { ...path, name } },
      });
      const body = { document: saved.data?.document ?? "", name };
      const { data } = await client.POST("/api/spaces/{space_id}/previews/steps", { params: { path }, body });
      return Object.entries(data?.steps ?? {}).flatMap(([step, { ports }]) =>
        Object.entries(ports).map(([port, columns]) => ({ name: port === "rows" ? step : `${step}.${port}`, columns })),
      );
    },
  });

  function choice(label: string, tables: { name: string; columns: Headings }[]) {
    const take = (chosen: string | null) =>
      onTake(tables.find(({ name }) => name === chosen)?.columns.filter(({ name }) => name !== "failed_rules") ?? []);
    return (
      <Select
        aria-label={label}
        placeholder={label}
        w={230}
        searchable
        data={tables.map(({ name }) => name)}
        value={null}
        onChange={take}
      />
    );
  }

  return (
    <>
      {datasets.length > 0 && choice("Add the columns of a dataset", datasets)}
      {workflows.length > 0 && (
        <Select
          aria-label="Workflow"
          placeholder="Or of a step in a workflow"
          w={230}
          searchable
          data={workflows.map(({ name }) => name)}
          value={workflow}
          error={steps.error?.message}
          onChange={setWorkflow}
        />
      )}
      {steps.data && choice("Add the columns of a step", steps.data)}
    </>
  );
}
