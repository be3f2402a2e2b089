import { Anchor, Breadcrumbs, Group, Stack, Text, TextInput } from "@mantine/core";
import { type Icon, IconEye, IconFile, IconFolder, IconMessages, IconSearch, IconTable } from "@tabler/icons-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { counted, fileSize, List, type ListColumn, Loaded, RelativeTime } from "@/ui";
import { SYSTEM, useSystemParams } from "./shared";

export type Entry = Schemas["SystemEntry"];

const ICONS: Record<Entry["kind"], Icon> = {
  folder: IconFolder,
  file: IconFile,
  table: IconTable,
  view: IconEye,
  topic: IconMessages,
};
const MOST_SHOWN = 200;
const OF_FILES: ListColumn<Entry>[] = [
  { title: "Size", width: 100, align: "right", cell: ({ size }) => size !== null && fileSize(size) },
  { title: "Changed", width: 140, cell: ({ modified }) => modified && <RelativeTime time={modified} /> },
];

interface Props {
  systemId: number;
  /** Of anything but a folder, which opens. */
  onPick: (entry: Entry) => void;
}

/** A system's tables, files or topics. */
export function Browser({ systemId, onPick }: Props) {
  const [trail, setTrail] = useState<Entry[]>([]);
  const [search, setSearch] = useState("");
  const params = { ...useSystemParams(systemId), query: { path: trail.at(-1)?.path ?? "" } };
  const query = api.useQuery("get", `${SYSTEM}/entries`, { params }, { refetchOnWindowFocus: false });
  const go = (to: Entry[]) => {
    setTrail(to);
    setSearch("");
  };
  const named: ListColumn<Entry> = {
    title: "Name",
    cell: (entry) => {
      const Picture = ICONS[entry.kind];
      const open = () => (entry.kind === "folder" ? go([...trail, entry]) : onPick(entry));
      return (
        <Group gap="xs" wrap="nowrap">
          <Picture size={16} color="var(--mantine-color-dimmed)" aria-label={entry.kind} style={{ flex: "none" }} />
          <Anchor component="button" type="button" ta="left" onClick={open}>
            {entry.name}
          </Anchor>
        </Group>
      );
    },
  };
  return (
    <Stack gap="xs">
      <Group justify="space-between" wrap="nowrap">
        <Breadcrumbs separatorMargin={6}>
          {["Top", ...trail.map(({ name }) => name)].map((name, depth) => (
            <Anchor
              key={depth}
              component="button"
              type="button"
              c={depth === trail.length ? "dimmed" : undefined}
              onClick={() => go(trail.slice(0, depth))}
            >
              {name}
            </Anchor>
          ))}
        </Breadcrumbs>
        <TextInput
          aria-label="Find by name"
          placeholder="Find by name"
          leftSection={<IconSearch size={14} />}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      </Group>
      <Loaded query={query}>
        {({ entries, count }) => {
          const found = entries.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
          const hidden = Math.max(found.length - MOST_SHOWN, 0) + count - entries.length;
          return (
            <>
              <List
                rows={found.slice(0, MOST_SHOWN)}
                name={({ kind, path }) => `${kind} ${path}`}
                columns={entries.some(({ kind }) => kind === "file") ? [named, ...OF_FILES] : [named]}
                empty={
                  <Text c="dimmed" p="sm">
                    {search ? "Nothing has such a name." : "There is nothing here."}
                  </Text>
                }
              />
              {hidden > 0 && (
                <Text c="dimmed">{counted(hidden, "further entry is", "further entries are")} not shown.</Text>
              )}
            </>
          );
        }}
      </Loaded>
    </Stack>
  );
}
