import { Checkbox, MultiSelect, NumberInput, Select, Stack, Textarea, TextInput } from "@mantine/core";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import type { SetRole } from "../shared";
import type { DraftColumn, PartProps } from "./draft";
import { Layout } from "./Layout";

const ROLES: [SetRole, string, string][] = [
  ["admin", "Admins", "Also configure the set, and run the workflows that fill it. So do the space's administrators."],
  ["approver", "Approvers", "Also approve rows and accept exceptions."],
  ["editor", "Editors", "Also change and delete rows."],
  ["reader", "Readers", "See the rows and their history."],
];

function Basics({ draft, change, set }: PartProps) {
  return (
    <Stack gap="sm" maw={520}>
      <TextInput
        label="Name"
        description={set && `Workflows know it by its code, ${set.code}, which never changes.`}
        required
        value={draft.name}
        onChange={(event) => change({ name: event.target.value })}
      />
      <Textarea
        label="Description"
        autosize
        minRows={2}
        value={draft.description}
        onChange={(event) => change({ description: event.target.value })}
      />
      <NumberInput
        label="Days to keep committed rows"
        description="Then they are removed with their history. Corrections stay."
        required
        min={0}
        max={36_500}
        allowDecimal={false}
        defaultValue={draft.retention_days}
        onChange={(days) => days !== "" && change({ retention_days: Number(days) })}
      />
    </Stack>
  );
}

function Batching({ draft: { columns, key, batchBy }, change }: PartProps) {
  const options = (some: DraftColumn[]) => some.map(({ handle, name }) => ({ value: String(handle), label: name }));
  const batchable = columns.filter(
    (one) => ["string", "integer"].includes(one.type) && one.visibility !== "always_hidden",
  );
  return (
    <Stack gap="sm" maw={520}>
      <MultiSelect
        label="Key"
        description="By which a row is known from one run to the next. If it is empty, the first workflow sets it."
        data={options(columns)}
        value={key.map(String)}
        onChange={(to) => change({ key: to.map(Number) })}
      />
      <Select
        label="Batch by"
        description="Each value of this column is a batch, with a status of its own."
        placeholder="No batches"
        clearable
        data={options(batchable)}
        value={batchBy === undefined ? null : String(batchBy)}
        onChange={(to) => change({ batchBy: to ? Number(to) : undefined })}
      />
    </Stack>
  );
}

function Roles({ draft: { members, own_approval }, change, set }: PartProps) {
  const known = api.useQuery("get", "/api/spaces/{space_id}/review-people", { params: { path: useSpace().path } }).data;
  const value = ({ kind, id }: { kind: string; id: number }) => `${kind} ${id}`;
  const people = new Map([...members, ...(known ?? [])].map((one) => [value(one), one]));
  const data = [...people].map(([value, { kind, name }]) => ({
    value,
    label: kind === "group" ? `${name} (group)` : name,
  }));

  function assign(role: SetRole, chosen: string[]) {
    const kept = members.filter((one) => one.role !== role && !chosen.includes(value(one)));
    change({ members: [...kept, ...chosen.flatMap((one) => people.get(one) ?? []).map((one) => ({ ...one, role }))] });
  }

  return (
    <Stack gap="sm" maw={620}>
      {ROLES.map(([role, label, description]) => (
        <MultiSelect
          key={role}
          label={label}
          description={description}
          placeholder={role === "admin" && !set ? "You, and anyone you add" : undefined}
          searchable
          nothingFoundMessage="Only those with a role in the space can be chosen."
          data={data}
          value={members.filter((one) => one.role === role).map(value)}
          onChange={(chosen) => assign(role, chosen)}
        />
      ))}
      <Checkbox
        label="Nobody may approve their own changes"
        checked={!own_approval}
        onChange={(event) => change({ own_approval: !event.target.checked })}
      />
    </Stack>
  );
}

export const PARTS = Object.entries({ Basics, Layout, "Key and batches": Batching, Roles });
