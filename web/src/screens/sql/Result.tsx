import { Alert, Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, client, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { DownloadMenu, type Format, Grid, PAGE_ROWS, pagedTable } from "@/grid";
import { counted, duration, Errors, Loading, notifyError, StatusBadge } from "@/ui";
import classes from "./Sql.module.css";

const QUERIES = "/api/spaces/{space_id}/queries";

type Path = { space_id: number; query_id: number };

function Rows({ path }: { path: Path }) {
  const from = async (offset: number) => {
    const params = { path, query: { offset, limit: PAGE_ROWS } };
    return (await client.GET(`${QUERIES}/{query_id}/rows`, { params })).data as Schemas["Page"];
  };
  const { data, error } = useQuery({
    queryKey: ["rows", path],
    queryFn: async () => pagedTable(await from(0), from),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  if (error) return <Errors error={error} m="md" />;
  return data ? <Grid table={data} /> : <Loading />;
}

/** One query, from its start to its rows. */
export function Result({ id }: { id: number }) {
  const path = { ...useSpace().path, query_id: id };
  const { data, error } = api.useQuery(
    "get",
    `${QUERIES}/{query_id}`,
    { params: { path } },
    { refetchInterval: ({ state }) => state.data?.status === "running" && Math.min(1000, 50 * state.dataUpdateCount) },
  );
  const cancel = api.useMutation("post", `${QUERIES}/{query_id}/cancel`, {
    onSuccess: () => refresh(QUERIES),
    onError: notifyError,
  });
  const status = data?.status;
  useEffect(() => {
    if (status) void refresh(QUERIES);
  }, [status]);
  const fetchFile = (format: Format) =>
    client.GET(`${QUERIES}/{query_id}/download`, { params: { path, query: { format } }, parseAs: "blob" });
  return (
    <>
      <div className={classes.status}>
        <StatusBadge status={status ?? "running"} />
        <Text c="dimmed" flex={1} role="status">
          {status === "done" && `${counted(data?.rows ?? 0, "row")} in ${duration(data?.seconds ?? 0)}`}
        </Text>
        {status === "done" && <DownloadMenu name="query" fetchFile={fetchFile} />}
        {status === "running" && (
          <Button variant="default" loading={cancel.isPending} onClick={() => cancel.mutate({ params: { path } })}>
            Cancel
          </Button>
        )}
      </div>
      <Errors error={error} m="md" />
      {status === "failed" && (
        <Alert color="red" m="md" p="sm">
          <Text ff="monospace" size="xs" style={{ whiteSpace: "pre-wrap" }}>
            {data?.problem}
          </Text>
        </Alert>
      )}
      {status === "done" && <Rows path={path} />}
    </>
  );
}
