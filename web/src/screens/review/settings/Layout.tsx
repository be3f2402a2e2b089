import { ActionIcon, Button, Checkbox, Group, NativeSelect, Select, Stack, Table, TextInput } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconPlus, IconTrash } from "@tabler/icons-react";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { capitalised } from "@/ui";
import { type Column, STATUSES } from "../shared";
import { type DraftColumn, newColumn, type PartProps } from "./draft";
import { type Headings, TakeColumns } from "./TakeColumns";

const TYPES: Column["type"][] = ["string", "integer", "decimal", "date", "boolean"];
const VISIBILITIES = ["visible", "hidden", "always_hidden"].map((value) => ({ value, label: capitalised(value) }));
const HEADINGS = ["Name", "Technical name", "Type", "Description", "Visibility", "Editable", "Lookup", ""];

export function Layout({ draft: { columns }, change, set }: PartProps) {
  const { path, may } = useSpace();
  const datasets =
    api.useQuery("get", "/api/spaces/{space_id}/datasets", { params: { path } }, { enabled: may("designer") }).data ??
    [];
  const holdsRows = STATUSES.some((status) => set?.counts[status]);
  function typesOf({ id }: Column) {
    const saved = holdsRows ? set?.definition.columns.find((one) => one.id === id)?.type : undefined;
    const wider = ["string", saved, saved === "integer" && "decimal"];
    return saved ? TYPES.filter((type) => wider.includes(type)) : TYPES;
  }
  // A dataset's name has no slash.
  const named = (lookup: Column["lookup"]) => lookup && `${lookup.dataset}/${lookup.column}`;
  const lookups = new Set([
    ...datasets.flatMap(({ name, columns }) => columns.map((column) => `${name}/${column.name}`)),
    ...columns.flatMap(({ lookup }) => named(lookup) ?? []),
  ]);

  function take(taken: Headings) {
    const added = taken.map(({ name, type }) =>
      newColumn({ name, heading: name, type: TYPES.find((one) => type.startsWith(one)) ?? "string" }),
    );
    change({ columns: [...columns.filter(({ id, name }) => id || name), ...added] });
  }

  function row(column: DraftColumn, index: number) {
    const edit = (to: Partial<Column>) => change({ columns: columns.with(index, { ...column, ...to }) });
    const others = columns.toSpliced(index, 1);
    const move = (by: number) => change({ columns: others.toSpliced(index + by, 0, column) });
    const of = `of column ${index + 1}`;
    const cells = [
      <TextInput
        key="name"
        aria-label={`Name ${of}`}
        required
        value={column.name}
        onChange={(event) => edit({ name: event.target.value })}
      />,
      <TextInput
        key="code"
        aria-label={`Technical name ${of}`}
        placeholder="From the name"
        pattern="[A-Za-z_][A-Za-z0-9_]*"
        value={column.code}
        onChange={(event) => edit({ code: event.target.value })}
      />,
      <NativeSelect
        key="type"
        aria-label={`Type ${of}`}
        data={typesOf(column)}
        miw={96}
        value={column.type}
        title={typesOf(column) === TYPES ? undefined : "Other types need an empty set."}
        onChange={(event) => edit({ type: event.target.value as Column["type"] })}
      />,
      <TextInput
        key="description"
        aria-label={`Description ${of}`}
        value={column.description}
        onChange={(event) => edit({ description: event.target.value })}
      />,
      <NativeSelect
        key="visibility"
        aria-label={`Visibility ${of}`}
        data={VISIBILITIES}
        value={column.visibility}
        onChange={(event) => edit({ visibility: event.target.value as Column["visibility"] })}
      />,
      <Checkbox
        key="editable"
        aria-label={`Column ${index + 1} is editable`}
        checked={column.editable}
        onChange={(event) => edit({ editable: event.target.checked })}
      />,
      <Select
        key="lookup"
        aria-label={`Lookup ${of}`}
        placeholder="Any value"
        searchable
        clearable
        limit={100}
        data={[...lookups]}
        value={named(column.lookup)}
        onChange={(to) => {
          const [dataset = "", ...rest] = to?.split("/") ?? [];
          edit({ lookup: to ? { dataset, column: rest.join("/") } : null });
        }}
      />,
      <Group key="actions" gap={0} wrap="nowrap">
        <ActionIcon aria-label={`Move column ${index + 1} up`} bg="none" disabled={!index} onClick={() => move(-1)}>
          <IconArrowUp size={15} />
        </ActionIcon>
        <ActionIcon
          aria-label={`Move column ${index + 1} down`}
          bg="none"
          disabled={index === others.length}
          onClick={() => move(1)}
        >
          <IconArrowDown size={15} />
        </ActionIcon>
        <ActionIcon aria-label={`Delete column ${index + 1}`} onClick={() => change({ columns: others })}>
          <IconTrash size={15} />
        </ActionIcon>
      </Group>,
    ];
    return (
      <Table.Tr key={column.handle}>
        {cells.map((cell) => (
          <Table.Td key={cell.key}>{cell}</Table.Td>
        ))}
      </Table.Tr>
    );
  }

  return (
    <Stack gap="xs">
      <Table withRowBorders={false} horizontalSpacing={3} verticalSpacing={3}>
        <Table.Thead>
          <Table.Tr>
            {HEADINGS.map((heading) => (
              <Table.Th key={heading}>{heading}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>{columns.map(row)}</Table.Tbody>
      </Table>
      <Group gap="xs" align="start">
        <Button
          variant="default"
          leftSection={<IconPlus size={15} />}
          onClick={() => change({ columns: [...columns, newColumn()] })}
        >
          Add column
        </Button>
        {!set && <TakeColumns onTake={take} />}
      </Group>
    </Stack>
  );
}
