import { useEffect } from "react";
import { api, queryClient } from "@/api/client";
import { useSpace } from "@/app/session";
import type { usePreview } from "@/grid";

const ROUTE = "/api/spaces/{space_id}/previews/profile";

/** It is kept for the way back from a finding's rows, but not once the data may have changed. */
export function useProfile(
  body: { document: string; port: string },
  enabled: boolean,
  rows: ReturnType<typeof usePreview>,
) {
  const { path } = useSpace();
  const options = { enabled, refetchOnWindowFocus: false, staleTime: 60_000, gcTime: 60_000 };
  const { data, error, refetch } = api.useQuery("post", ROUTE, { params: { path }, body }, options);
  const count = rows.stale || rows.counting ? undefined : rows.table?.count;
  const outdated = enabled && data !== undefined && count !== undefined && data.rows !== count;
  useEffect(() => {
    if (outdated) void refetch();
  }, [outdated, refetch]);
  useEffect(() => () => queryClient.removeQueries({ queryKey: ["post", ROUTE] }), []);
  return { data, error };
}
