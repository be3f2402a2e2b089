import { Alert, Button, NativeSelect, Stack, Text } from "@mantine/core";
import { IconColumns } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { Errors, List } from "@/ui";

type Choice = "accept" | "optional" | "exclude";
export type Decision = Record<Choice, string[]>;

interface Difference {
  column: string;
  what: string;
  /** The first loses nothing. */
  choices: Partial<Record<Choice, string>>;
}

const REMOVE = "Remove it from the dataset, with its values";

function differences(change: Schemas["SchemaChange"]): Difference[] {
  return [
    ...Object.entries(change.new).map(([column, type]) => ({
      column,
      what: `New, ${type}`,
      choices: { accept: "Add it", optional: "Add it as optional", exclude: "Leave it out from now on" },
    })),
    ...change.missing.map((column) => ({
      column,
      what: "Missing",
      choices: { optional: "Make it optional", exclude: REMOVE },
    })),
    ...Object.entries(change.retyped).map(([column, [was, now]]) => ({
      column,
      what: `Was ${was}, is now ${now}`,
      choices: { accept: "Give it a type that takes both", exclude: REMOVE },
    })),
  ];
}

interface Props {
  change: Schemas["SchemaChange"];
  action: string;
  onDecide: (decision: Decision) => Promise<unknown>;
}

export function SchemaChange({ change, action, onDecide }: Props) {
  const rows = differences(change);
  const [chosen, setChosen] = useState(new Map<string, string>());
  const choiceOf = ({ column, choices }: Difference) => chosen.get(column) ?? Object.keys(choices)[0];
  const having = (choice: Choice) => rows.filter((row) => choiceOf(row) === choice).map(({ column }) => column);
  const decide = useMutation({
    mutationFn: () => onDecide({ accept: having("accept"), optional: having("optional"), exclude: having("exclude") }),
  });
  return (
    <Alert color="orange" icon={<IconColumns size={18} />} title="A batch has other columns than the dataset">
      <Stack gap="xs" maw={760}>
        <Text>It was not added. Decide what becomes of each difference.</Text>
        <List
          rows={rows}
          name={({ column }) => column}
          columns={[
            { title: "Column", cell: ({ column }) => <Text fw={500}>{column}</Text> },
            { title: "Difference", cell: ({ what }) => what },
            {
              title: "Decision",
              width: 330,
              cell: (row) => (
                <NativeSelect
                  aria-label={`Decision for ${row.column}`}
                  data={Object.entries(row.choices).map(([value, label]) => ({ value, label }))}
                  value={choiceOf(row)}
                  onChange={(event) => setChosen(new Map(chosen).set(row.column, event.target.value))}
                />
              ),
            },
          ]}
        />
        <Errors error={decide.error} />
        <Button w="fit-content" loading={decide.isPending} onClick={() => decide.mutate()}>
          {action}
        </Button>
      </Stack>
    </Alert>
  );
}
