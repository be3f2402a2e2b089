import { Checkbox, NativeSelect, NumberInput, ScrollArea, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { Browser } from "@/screens/systems/Browser";
import { SYSTEMS, useKinds } from "@/screens/systems/shared";

export type Origin = Schemas["Origin"];

/** The external systems that are granted to the user. */
function useSystems() {
  const params = { path: useSpace().path };
  const systems = api.useQuery("get", SYSTEMS, { params }).data ?? [];
  const kinds = useKinds();
  return systems.map((system) => ({ ...system, holds: kinds.find(({ name }) => name === system.kind)?.holds }));
}

interface Props {
  origin: Origin | null;
  onChange: (origin: Origin | null) => void;
  seconds: number | null;
  onSeconds: (seconds: number | null) => void;
  /** What it is called to choose no system. */
  none: string;
}

export function OriginFields({ origin, onChange, seconds, onSeconds, none }: Props) {
  const systems = useSystems();
  const system = systems.find(({ name }) => name === origin?.system);
  const names = new Set([...systems.map(({ name }) => name), ...(origin ? [origin.system] : [])]);
  const set = (changes: Partial<Origin>) => origin && onChange({ ...origin, ...changes });
  const text = (name: "file" | "topic" | "table" | "query" | "watermark") => ({
    value: origin?.[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) => set({ [name]: target.value || null }),
  });
  return (
    <>
      <SimpleGrid cols={2}>
        <NativeSelect
          label="Reads from"
          data={[{ value: "", label: none }, ...names]}
          value={origin?.system ?? ""}
          onChange={({ target }) => onChange(target.value ? { system: target.value } : null)}
        />
        {origin && (
          <NumberInput
            label="Seconds between refreshes"
            placeholder="Only when asked"
            min={1}
            allowDecimal={false}
            value={seconds ?? ""}
            onChange={(value) => onSeconds(value === "" ? null : Number(value))}
          />
        )}
      </SimpleGrid>
      {system && (
        <ScrollArea h={220} type="auto" offsetScrollbars="present">
          {" "}
          <Browser
            key={system.id}
            systemId={system.id}
            onPick={({ kind, path }) =>
              set(kind === "file" ? { file: path } : kind === "topic" ? { topic: path } : { table: path, query: null })
            }
          />
        </ScrollArea>
      )}
      {system?.holds === "files" && (
        <TextInput label="File" description="Or a pattern, such as orders/*.csv." required {...text("file")} />
      )}
      {system?.holds === "tables" && (
        <>
          <SimpleGrid cols={2}>
            <TextInput label="Table" required={!origin?.query} disabled={Boolean(origin?.query)} {...text("table")} />
            <TextInput label="Only new rows, by the column" placeholder="All rows, each time" {...text("watermark")} />
          </SimpleGrid>
          {!origin?.table && <Textarea label="Or a query" autosize minRows={2} {...text("query")} />}
        </>
      )}
      {system?.holds === "topics" && (
        <>
          <TextInput label="Topic" required {...text("topic")} />
          <Checkbox
            label="Keep each message whole, instead of reading it as JSON"
            checked={origin?.messages === "text"}
            onChange={({ target }) => set({ messages: target.checked ? "text" : null })}
          />
          <Checkbox
            label="Pass over messages that cannot be read"
            checked={origin?.on_bad_message === "skip"}
            onChange={({ target }) => set({ on_bad_message: target.checked ? "skip" : null })}
          />
          <Checkbox
            label="Go on if Kafka has deleted messages before they were read"
            checked={origin?.on_gap === "go_on"}
            onChange={({ target }) => set({ on_gap: target.checked ? "go_on" : null })}
          />
        </>
      )}
    </>
  );
}
