import { Button, Group, Modal, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { type Mapping, mappingOf, plain, type Value, withEntry } from "@/forms/values";
import { type PortRequest, type Row, usePreview } from "@/grid";
import { Errors, Loading } from "@/ui";
import { type Choice, Choices } from "./Choices";

/** Text is written so that it is no parameter. */
function asSetting(json: unknown): Value {
  if (Array.isArray(json)) return json.map(asSetting);
  if (typeof json === "number") return plain(String(json));
  if (typeof json === "string") return json.split("${").join("$${");
  if (json && typeof json === "object") return new Map(Object.entries(json).map(([key, one]) => [key, asSetting(one)]));
  return json as Value;
}

function withChoices(settings: Mapping, choices: Choice[]): Mapping {
  const chosen = new Map<string, Value>();
  for (const { setting, name, value } of choices) {
    chosen.set(setting, name === null ? asSetting(value) : withEntry(chosen.get(setting), name, asSetting(value)));
  }
  return new Map([...settings, ...chosen]);
}

interface Props {
  /** For the step's port `choices`. */
  request: PortRequest;
  onSave: (change: (settings: Value | undefined) => Mapping) => void;
}

function Chosen({ request, onSave }: Props) {
  const { table, problems, error } = usePreview(request);
  if (error || problems.length) return <Errors error={error ?? problems} />;
  if (!table) return <Loading />;
  if (!table.count) return <Text>There are no rows to choose from.</Text>;
  const save = async (only?: string) => {
    const rows = [...table.first];
    while (rows.length < table.count) rows.push(...(await table.page(rows.length)));
    const choices = rows.map(choiceOf).filter(({ setting }) => !only || setting === only);
    onSave((settings) => withChoices(mappingOf(settings), choices));
  };
  return (
    <>
      <Group gap="xs" mb="md" wrap="nowrap">
        <Text c="dimmed" mr="auto">
          What is saved into the step can be changed there, and is no longer chosen from each run's rows.
        </Text>
        <Button variant="default" flex="none" onClick={() => save("roles")}>
          Save the roles
        </Button>
        <Button flex="none" onClick={() => save()}>
          Save all
        </Button>
      </Group>
      <Choices choices={table.first.map(choiceOf)} />
    </>
  );
}

function choiceOf({ cells: [setting, name = null, value, reason = null] }: Row): Choice {
  return { setting: String(setting), name, value: JSON.parse(String(value)), reason };
}

/** In the editor, above the settings of a `find_duplicates` step. */
export function StepChoices({ request, onSave }: Props) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="light" fullWidth mb="xs" onClick={open}>
        Choices: roles, weights and keys
      </Button>
      <Modal opened={opened} onClose={close} title="What matching chose" size={960}>
        <Chosen
          request={request}
          onSave={(change) => {
            onSave(change);
            close();
          }}
        />
      </Modal>
    </>
  );
}
