import { Anchor, SimpleGrid, TextInput } from "@mantine/core";
import { Link } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { fromTree, mappingOf, textOf } from "@/forms/values";

export type Plan = Schemas["PlanInfo"];
export type Schedule = Schemas["ScheduleInfo"];
export type Parameters = Schedule["parameters"];

export const refreshSchedules = () => refresh("/api/spaces/{space_id}/schedules", "/api/spaces/{space_id}/plans");

export function usePlans() {
  return api.useQuery("get", "/api/spaces/{space_id}/plans", { params: { path: useSpace().path } });
}

export function useSchedules() {
  const params = { path: useSpace().path };
  return api.useQuery("get", "/api/spaces/{space_id}/schedules", { params }, { refetchInterval: 30_000 });
}

/** As the clocks of that zone show it. */
export function timeIn(zone: string, time: string): string {
  const parts = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" } as const;
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return new Date(time).toLocaleString("en-GB", { ...parts, year, timeZone: zone });
}

export function WorkflowLink({ name }: { name: string }) {
  return (
    <Anchor component={Link} to={useSpace().link(`workflows/${encodeURIComponent(name)}`)} fw={500}>
      {name}
    </Anchor>
  );
}

interface ParameterProps {
  workflow: string;
  version: number;
  value: Parameters;
  onChange: (value: Parameters) => void;
}

/** A field for each parameter of that version. One that is left empty keeps its default. */
export function ParameterFields({ workflow, version, value, onChange }: ParameterProps) {
  const params = { path: { ...useSpace().path, name: workflow }, query: { version } };
  const opened = api.useQuery("get", "/api/spaces/{space_id}/workflows/{name}", { params }).data;
  const defaults = mappingOf(opened && mappingOf(fromTree(opened.tree)).get("parameters"));
  const set = (name: string, text: string) =>
    onChange(Object.fromEntries(Object.entries({ ...value, [name]: text }).filter(([, given]) => given !== "")));
  // One that this version no longer has is shown too, so that it can be emptied.
  const names = [...new Set([...defaults.keys(), ...Object.keys(value)])];
  if (!names.length) return null;
  return (
    <SimpleGrid cols={2} verticalSpacing="xs">
      {names.map((name) => (
        <TextInput
          key={name}
          label={`Parameter ${name}`}
          placeholder={textOf(defaults.get(name))}
          required={defaults.get(name) === null}
          value={String(value[name] ?? "")}
          onChange={({ target }) => set(name, target.value)}
        />
      ))}
    </SimpleGrid>
  );
}
