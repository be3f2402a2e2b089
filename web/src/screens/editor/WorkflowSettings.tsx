import {
  Anchor,
  Button,
  Checkbox,
  CloseButton,
  Group,
  Kbd,
  NativeSelect,
  Stack,
  Table,
  Text,
  TextInput,
} from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { ENGINES } from "@/api/engines";
import { ProblemText } from "@/forms/Problems";
import { type Maybe, mappingOf, plain, retyped, textOf, withEntry } from "@/forms/values";
import { counted, Section } from "@/ui";
import classes from "./Editor.module.css";
import { needsTrial, useEditor } from "./useEditor";
import { focus } from "./useShortcuts";

const KEYS = [
  ["/", "Find a step to add"],
  ["[ ]", "Select the step before or after"],
  ["E, Esc", "Go to its settings, and back"],
  ["Ctrl C, V", "Copy and paste steps"],
  ["Ctrl Z, Y", "Undo and redo"],
  ["Ctrl Enter", "Run"],
];

/** A new one goes above the steps. */
function withSetting(flow: ReturnType<typeof mappingOf>, name: string, value: Maybe) {
  if (flow.has(name) || value === undefined) return withEntry(flow, name, value);
  return new Map([...flow].toSpliced([...flow.keys()].indexOf("steps"), 0, [name, value]));
}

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

function Parameters() {
  const { flow, draft, tried, setTried } = useEditor();
  const parameters = mappingOf(flow.get("parameters"));
  const [name, setName] = useState("");
  const wrong = parameters.has(name)
    ? "This name is taken."
    : /[^\p{L}\p{N}_]/u.test(name) && "Use letters, digits and _.";

  function set(one: string, value: Maybe) {
    draft.edit((was) => {
      const all = withEntry(was.get("parameters"), one, value);
      return withSetting(was, "parameters", all.size ? all : undefined);
    });
  }

  return (
    <Section title="Parameters" description="Each run can give these values anew.">
      <Stack gap={6}>
        {[...parameters].map(([one, value]) => (
          <Group key={one} gap={5} wrap="nowrap">
            <Text ff="monospace" size="xs" w={90} flex="none" truncate title={one}>
              {one}
            </Text>
            <TextInput
              flex={1}
              id={`default-${one}`}
              aria-label={`Default of ${one}`}
              placeholder="No default"
              value={textOf(value)}
              onChange={({ target }) => set(one, target.value ? retyped(value, target.value) : null)}
            />
            {typeof plain(textOf(value)) !== "string" && (
              <Checkbox
                label="Text"
                aria-label={`${one} is a text`}
                title="Tick this for a code, such as a postcode, that only looks like a number."
                checked={typeof value === "string"}
                onChange={({ target }) => set(one, target.checked ? textOf(value) : plain(textOf(value)))}
              />
            )}
            {needsTrial(value) && (
              <TextInput
                flex={1}
                aria-label={`Value of ${one} for previews`}
                placeholder="For previews"
                value={tried[one] ?? ""}
                onChange={({ target }) => setTried({ ...tried, [one]: target.value })}
              />
            )}
            <CloseButton size="sm" aria-label={`Remove ${one}`} onClick={() => set(one, undefined)} />
          </Group>
        ))}
        <form
          onSubmit={(event) => {
            event.preventDefault();
            if (!name || wrong) return;
            set(name, null);
            setName("");
            focus(`default-${name}`);
          }}
        >
          <Group gap={5} wrap="nowrap" align="start">
            <TextInput
              id="new-parameter"
              flex={1}
              aria-label="Name of a new parameter"
              placeholder="Name of a new parameter"
              value={name}
              error={wrong}
              onChange={({ target }) => setName(target.value)}
            />
            <Button type="submit" variant="default" leftSection={<IconPlus size={14} />}>
              Add
            </Button>
          </Group>
        </form>
      </Stack>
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
