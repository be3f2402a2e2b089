import { Avatar, Badge, Checkbox, Group, MultiSelect, type MultiSelectProps, Stack, Text } from "@mantine/core";
import { IconUsersGroup } from "@tabler/icons-react";
import { api, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";

export type Right = Schemas["User"]["rights"][number];
export type Holder = Schemas["Holder"];

export const PASSWORD_RULE = "At least 10 characters. A few words make a good one.";

const RIGHTS: Record<Right, { label: string; description: string }> = {
  scripts: {
    label: "Scripts",
    description: "Write and change scripts. A script can do whatever the server can, also in other spaces.",
  },
  keys: { label: "Encryption keys", description: "Create keys, and edit, export and grant those that they hold." },
};

export function RightsField(field: { value?: Right[]; onChange: (rights: string[]) => void }) {
  return (
    <Checkbox.Group label="Rights" value={field.value} onChange={field.onChange}>
      <Stack gap="xs" mt={6}>
        {Object.entries(RIGHTS).map(([right, words]) => (
          <Checkbox key={right} value={right} {...words} />
        ))}
      </Stack>
    </Checkbox.Group>
  );
}

export function RightBadges({ rights }: { rights: Right[] }) {
  return (
    <Group gap={4}>
      {rights.map((right) => (
        <Badge key={right} color="gray">
          {RIGHTS[right].label}
        </Badge>
      ))}
    </Group>
  );
}

export function Who({ name, kind, note }: { name: string; kind: Holder["kind"]; note?: string }) {
  return (
    <Group gap="xs" wrap="nowrap">
      <Avatar name={note || name} size={22} color={kind === "user" ? "brand" : "gray"} aria-hidden>
        {kind === "group" && <IconUsersGroup size={14} />}
      </Avatar>
      <Text fw={500}>{name}</Text>
      {note && <Text c="dimmed">{note}</Text>}
    </Group>
  );
}

export function holderValue({ kind, id }: Holder): string {
  return `${kind}:${id}`;
}

export function holderOf(value: string) {
  const [kind, id] = value.split(":");
  return { kind: kind as Holder["kind"], id: Number(id) };
}

/** Chooses users and groups, each as its `holderValue`. */
export function HoldersField({ except = [], ...field }: MultiSelectProps & { except?: Holder[] }) {
  const holders = api.useQuery("get", "/api/spaces/{space_id}/holders", { params: { path: useSpace().path } });
  const offered = (kind: Holder["kind"]) =>
    (holders.data ?? [])
      .filter((holder) => holder.kind === kind && !except.map(holderValue).includes(holderValue(holder)))
      .map((holder) => ({ value: holderValue(holder), label: holder.name }));
  return (
    <MultiSelect
      label="Users and groups"
      searchable
      hidePickedOptions
      nothingFoundMessage="Nobody else"
      data={[
        { group: "Users", items: offered("user") },
        { group: "Groups", items: offered("group") },
      ]}
      {...field}
    />
  );
}

/** A change to one user, group or role shows in the others, and may be the caller's own. */
export function refreshAccess() {
  return refresh("/api/session", "/api/users", "/api/groups", "/api/environments", "/api/spaces/{space_id}/roles");
}
