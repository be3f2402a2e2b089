import { Button, Checkbox, NativeSelect, Popover, ScrollArea, Stack, TextInput } from "@mantine/core";
import { IconColumns3, IconFilter } from "@tabler/icons-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import type { Column } from "../shared";

export type Condition = Required<Schemas["ReviewCondition"]>;

const TESTS: Record<Condition["test"], string> = {
  equals: "is",
  differs: "is not",
  contains: "contains",
  less: "<",
  at_most: "≤",
  more: ">",
  at_least: "≥",
  empty: "is empty",
  filled: "is not empty",
  misfit: "has the wrong type",
};
const WITHOUT_VALUE = ["empty", "filled", "misfit"];

export function conditionText({ column, test, value }: Condition, columns: Column[]): string {
  return `${columns.find(({ code }) => code === column)?.name} ${TESTS[test]} ${value}`.trim();
}

export function AddFilter({ columns, onAdd }: { columns: Column[]; onAdd: (condition: Condition) => void }) {
  const [opened, setOpened] = useState(false);
  const [draft, setDraft] = useState<Condition>({ column: columns[0]?.code ?? "", test: "equals", value: "" });
  const bare = WITHOUT_VALUE.includes(draft.test);
  return (
    <Popover opened={opened} onChange={setOpened} position="bottom-start" shadow="md" trapFocus>
      <Popover.Target>
        <Button variant="default" leftSection={<IconFilter size={15} />} onClick={() => setOpened(!opened)}>
          Filter
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            onAdd({ ...draft, value: bare ? "" : draft.value });
            setOpened(false);
          }}
        >
          <Stack gap="xs" w={220}>
            <NativeSelect
              aria-label="Column"
              data={columns.map(({ code, name }) => ({ value: code, label: name }))}
              value={draft.column}
              onChange={(event) => setDraft({ ...draft, column: event.target.value })}
            />
            <NativeSelect
              aria-label="Test"
              data={Object.entries(TESTS).map(([value, label]) => ({ value, label }))}
              value={draft.test}
              onChange={(event) => setDraft({ ...draft, test: event.target.value as Condition["test"] })}
            />
            {!bare && (
              <TextInput
                aria-label="Value"
                required
                value={draft.value}
                onChange={(event) => setDraft({ ...draft, value: event.target.value })}
              />
            )}
            <Button type="submit">Add filter</Button>
          </Stack>
        </form>
      </Popover.Dropdown>
    </Popover>
  );
}

/** Among the hidden ones, an empty text stands for the status. */
export function ColumnChooser({
  columns,
  hidden,
  onChange,
}: {
  columns: Column[];
  hidden: string[];
  onChange: (hidden: string[]) => void;
}) {
  return (
    <Popover position="bottom-end" shadow="md" trapFocus>
      <Popover.Target>
        <Button variant="default" leftSection={<IconColumns3 size={15} />}>
          Columns
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <ScrollArea.Autosize mah={420}>
          <Stack gap={8}>
            {[{ code: "", name: "Status" }, ...columns].map(({ code, name }) => (
              <Checkbox
                key={code}
                label={name}
                checked={!hidden.includes(code)}
                onChange={({ target }) =>
                  onChange(target.checked ? hidden.filter((one) => one !== code) : [...hidden, code])
                }
              />
            ))}
          </Stack>
        </ScrollArea.Autosize>
      </Popover.Dropdown>
    </Popover>
  );
}
