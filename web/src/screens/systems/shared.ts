import { api, refresh, type Schemas } from "@/api/client";
import { useSession, useSpace } from "@/app/session";

export type Kind = Schemas["SystemKind"];
export type Details = Schemas["SystemDetails"];
export type Settings = Schemas["NewSystem"]["settings"];

export const SYSTEMS = "/api/spaces/{space_id}/systems";
export const SYSTEM = `${SYSTEMS}/{system_id}` as const;

export function useSystemParams(system_id: number) {
  return { path: { ...useSpace().path, system_id } };
}

export function useKinds(): Kind[] {
  const params = { path: useSpace().path };
  return api.useQuery("get", "/api/spaces/{space_id}/system-kinds", { params }, { staleTime: Infinity }).data ?? [];
}

export function useCanDefine(): boolean {
  return !!useSession().data?.user?.administrator;
}

export function refreshSystems() {
  return refresh(SYSTEMS);
}

interface Schema {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  writeOnly?: boolean;
  multiline?: boolean;
  anyOf?: Schema[];
}

export interface Setting extends Schema {
  name: string;
  label: string;
  required: boolean;
}

const ABBREVIATIONS = /\b(url|tls|sas|sasl|ca|id)\b/gi;

/** From the kind's JSON Schema, in which a setting that may be left out is a choice between its type and null. */
export function settingsOf(kind: Kind): Setting[] {
  const { properties, required = [] } = kind.settings as { properties: Record<string, Schema>; required?: string[] };
  return Object.entries(properties).map(([name, schema]) => {
    const words = (name.charAt(0).toUpperCase() + name.slice(1)).replaceAll("_", " ");
    const label = words.replace(ABBREVIATIONS, (word) => word.toUpperCase());
    return { ...schema.anyOf?.[0], ...schema, name, label, required: required.includes(name) };
  });
}
