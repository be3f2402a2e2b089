import { Anchor, Button, Group, Kbd, NativeSelect, Stack, Table, Text } from "@mantine/core";
import { ENGINES } from "@/api/engines";
import { ProblemText } from "@/forms/Problems";
import { textOf } from "@/forms/values";
import { counted, Section } from "@/ui";
import { Functions, Parameters, withSetting } from "./definitions";
import classes from "./Editor.module.css";
import { useEditor } from "./useEditor";

const KEYS = [
  ["/", "Find a step to add"],
  ["[ ]", "Select the step before or after"],
  ["E, Esc", "Go to its settings, and back"],
  ["Ctrl C, V", "Copy and paste steps"],
  ["Ctrl Z, Y", "Undo and redo"],
  ["Ctrl Enter", "Run"],
];

function Engine() {
  const { flow, draft } = useEditor();
  return (
    <Section title="Engine" description="It computes the runs. Previews always use DuckDB.">
      <NativeSelect
        aria-label="Engine"
        data={[{ value: "", label: "That of its queue" }, ...ENGINES]}
        value={textOf(flow.get("engine"))}
        onChange={({ target }) => draft.edit((was) => withSetting(was, "engine", target.value || undefined))}
      />
    </Section>
  );
}

/** What the right panel shows unless just one step is selected. */
export function WorkflowSettings() {
  const { overview, selected, select, remove } = useEditor();
  return (
    <Stack className={classes.form} gap="xl">
      {selected.length > 1 && (
        <Group justify="space-between">
          <Text fw={600}>{counted(selected.length, "step")} selected</Text>
          <Button variant="default" onClick={() => remove(selected)}>
            Delete them
          </Button>
        </Group>
      )}
      <Parameters />
      <Functions />
      <Engine />
      {overview.problems.length > 0 && (
        <Section title="Problems">
          <Stack gap="xs">
            {overview.problems.map(({ step, ...problem }, index) => (
              <div key={index}>
                {step ? (
                  <Anchor component="button" fw={500} onClick={() => select(step.split("/", 1))}>
                    {step}
                  </Anchor>
                ) : (
                  <Text fw={500}>{problem.setting.join(" › ")}</Text>
                )}
                <ProblemText problem={{ step, ...problem }} />
              </div>
            ))}
          </Stack>
        </Section>
      )}
      <Section title="Keyboard">
        <Table withRowBorders={false} verticalSpacing={3} horizontalSpacing={0}>
          <Table.Tbody>
            {KEYS.map(([keys, what]) => (
              <Table.Tr key={keys}>
                <Table.Td w={96}>
                  <Kbd size="xs">{keys}</Kbd>
                </Table.Td>
                <Table.Td c="dimmed">{what}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Section>
    </Stack>
  );
}
