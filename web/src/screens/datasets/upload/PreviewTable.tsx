import { Autocomplete, Checkbox, Table as Grid, Group, NativeSelect, Stack } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { TagChip } from "@/ui";
import { DATE_FORMATS } from "../ParseFields";
import { TYPES } from "../shared";
import classes from "./Load.module.css";
import type { Table } from "./table";

interface Props {
  detection: Schemas["Detection"];
  table: Table;
  stale: boolean;
  onChange: (changed: Partial<Table>) => void;
}

const MOST_CELLS = 10_000;

export function PreviewTable({ detection: { columns, first_rows }, stale, table, onChange }: Props) {
  const looks = columns.map(({ name, type }) => ({
    "data-number": ["integer", "decimal", "float"].includes(type) || undefined,
    "data-excluded": table.exclude.includes(name) || undefined,
  }));
  return (
    <div className={classes.rows} aria-busy={stale}>
      <Grid stickyHeader withColumnBorders verticalSpacing={4} horizontalSpacing={8} w="auto" aria-label="Preview">
        <Grid.Thead>
          <Grid.Tr>
            {columns.map((column) => (
              <Grid.Th key={column.name} className={classes.heading}>
                <Heading column={column} table={table} onChange={onChange} />
              </Grid.Th>
            ))}
          </Grid.Tr>
        </Grid.Thead>
        <Grid.Tbody>
          {first_rows.slice(0, MOST_CELLS / columns.length).map((row, number) => (
            <Grid.Tr key={number}>
              {row.map((cell, index) => (
                <Grid.Td key={index} className={classes.cell} {...looks[index]}>
                  {cell}
                </Grid.Td>
              ))}
            </Grid.Tr>
          ))}
        </Grid.Tbody>
      </Grid>
    </div>
  );
}

type HeadingProps = { column: Schemas["DetectedColumn"] } & Pick<Props, "table" | "onChange">;

function Heading({ column: { name, type, tags }, table: { settings, exclude }, onChange }: HeadingProps) {
  const types = new Map(Object.entries(settings.types ?? {}));
  const declared = types.get(name);
  const declare = (type: string, format?: string) => {
    if (type) types.set(name, { type, format: format || null });
    else types.delete(name);
    onChange({ settings: { ...settings, types: Object.fromEntries(types) } });
  };
  return (
    <Stack gap={6} py={4}>
      <Checkbox
        label={name}
        aria-label={`Load the column ${name}`}
        c="var(--mantine-color-text)"
        fw={600}
        checked={!exclude.includes(name)}
        onChange={({ target }) =>
          onChange({ exclude: target.checked ? exclude.filter((other) => other !== name) : [...exclude, name] })
        }
      />
      <NativeSelect
        aria-label={`Type of ${name}`}
        data={[
          { value: "", label: declared ? "Detect" : type },
          { group: "Convert to", items: TYPES },
        ]}
        variant={declared ? "default" : "filled"}
        value={declared?.type ?? ""}
        onChange={({ target }) => declare(target.value)}
      />
      {declared?.type.startsWith("date") && (
        <Autocomplete
          aria-label={`Format of ${name}`}
          placeholder="Any format"
          data={DATE_FORMATS}
          value={declared.format ?? ""}
          onChange={(format) => declare(declared.type, format)}
        />
      )}
      <Group gap={4}>
        {tags.map((tag) => (
          <TagChip key={tag} tag={tag} />
        ))}
      </Group>
    </Stack>
  );
}
