import { api, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";

export type Dataset = Schemas["DatasetInFull"];

export const TYPES = ["text", "integer", "decimal", "float", "boolean", "date", "datetime", "time"];

export function useDatasets() {
  return api.useQuery("get", "/api/spaces/{space_id}/datasets", { params: { path: useSpace().path } });
}

export function useTags() {
  return api.useQuery("get", "/api/spaces/{space_id}/tags", { params: { path: useSpace().path } });
}

export function refreshDatasets() {
  return refresh("/api/spaces/{space_id}/datasets");
}

/** As the catalog compares names. */
export function sameName(first: string, second: string): boolean {
  return first.trim().toLowerCase() === second.trim().toLowerCase();
}

export function datasetPage(name: string): string {
  return `datasets/${encodeURIComponent(name)}`;
}

/** The encryption keys with which the user can open a file. */
export function useKeyNames(): string[] {
  const keys = api.useQuery("get", "/api/spaces/{space_id}/keys", { params: { path: useSpace().path } });
  return keys.data?.filter(({ kind }) => kind !== "public_key").map(({ name }) => name) ?? [];
}
