import { Button, Checkbox, CloseButton, Group, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import {
  listOf,
  type Mapping,
  type Maybe,
  mapping,
  mappingOf,
  plain,
  retyped,
  textOf,
  withEntry,
} from "@/forms/values";
import { Section } from "@/ui";
import { needsTrial, useEditor } from "./useEditor";
import { focus } from "./useShortcuts";

/** A new one goes above the steps. */
export function withSetting(flow: Mapping, name: string, value: Maybe) {
  if (flow.has(name) || value === undefined) return withEntry(flow, name, value);
  return new Map([...flow].toSpliced([...flow.keys()].indexOf("steps"), 0, [name, value]));
}

/** What the workflow names under one of its own settings, and a way to change one of them. */
function useNamed(setting: string) {
  const { flow, draft } = useEditor();
  const set = (name: string, value: Maybe) =>
    draft.edit((was) => {
      const all = withEntry(was.get(setting), name, value);
      return withSetting(was, setting, all.size ? all : undefined);
    });
  return [mappingOf(flow.get(setting)), set] as const;
}

function NewName({ kind, taken, onAdd }: { kind: string; taken: Mapping; onAdd: (name: string) => void }) {
  const [name, setName] = useState("");
  const wrong = taken.has(name) ? "This name is taken." : /[^\p{L}\p{N}_]/u.test(name) && "Use letters, digits and _.";
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!name || wrong) return;
        onAdd(name);
        setName("");
      }}
    >
      <Group gap={5} wrap="nowrap" align="start">
        <TextInput
          id={`new-${kind}`}
          flex={1}
          aria-label={`Name of a new ${kind}`}
          placeholder={`Name of a new ${kind}`}
          value={name}
          error={wrong}
          onChange={({ target }) => setName(target.value)}
        />
        <Button type="submit" variant="default" aria-label={`Add the ${kind}`} leftSection={<IconPlus size={14} />}>
          Add
        </Button>
      </Group>
    </form>
  );
}

export function Parameters() {
  const { tried, setTried } = useEditor();
  const [parameters, set] = useNamed("parameters");

  function add(name: string) {
    set(name, null);
    focus(`default-${name}`);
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
        <NewName kind="parameter" taken={parameters} onAdd={add} />
      </Stack>
    </Section>
  );
}

export function Functions() {
  const [functions, set] = useNamed("functions");

  function add(name: string) {
    set(name, mapping({ parameters: ["value"], formula: "value" }));
    focus(`formula-${name}`);
  }

  return (
    <Section title="Functions" description="Formulas of your own, which the steps' formulas and rules can call.">
      <Stack gap={6}>
        {[...functions].map(([name, definition]) => {
          const given = mappingOf(definition);
          const inputs = listOf(given.get("parameters")).map(textOf).join(", ");
          return (
            <Stack key={name} gap={4} mb={4}>
              <Group gap={5} wrap="nowrap">
                <Text ff="monospace" size="xs" w={90} flex="none" truncate title={name}>
                  {name}
                </Text>
                <TextInput
                  key={inputs}
                  flex={1}
                  aria-label={`Inputs of ${name}`}
                  placeholder="Its inputs, such as gross, rate"
                  defaultValue={inputs}
                  onBlur={({ target }) =>
                    target.value !== inputs &&
                    set(name, withEntry(given, "parameters", target.value.split(/[\s,]+/).filter(Boolean)))
                  }
                />
                <CloseButton size="sm" aria-label={`Remove ${name}`} onClick={() => set(name, undefined)} />
              </Group>
              <Textarea
                id={`formula-${name}`}
                aria-label={`Formula of ${name}`}
                autosize
                spellCheck={false}
                styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
                value={textOf(given.get("formula"))}
                onChange={({ target }) => set(name, withEntry(given, "formula", target.value))}
              />
            </Stack>
          );
        })}
        <NewName kind="function" taken={functions} onAdd={add} />
      </Stack>
    </Section>
  );
}
