import { Anchor, Button, Checkbox, Code, ScrollArea, Text } from "@mantine/core";
import { IconChecklist } from "@tabler/icons-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { capitalised, counted, EmptyState, List, Section } from "@/ui";
import type { Action, Rules } from "./actions";

interface Props {
  profile: Pick<Schemas["TableProfile"], "suggestions" | "validate_step">;
  onAction: (action: Action) => void;
}

export function RulesTab({ profile, onAction }: Props) {
  const suggested = profile.validate_step as Rules | null;
  const [declined, setDeclined] = useState<string[]>([]);
  if (!suggested) {
    return (
      <EmptyState icon={IconChecklist} title="There are no rules to suggest">
        A rule is suggested where a column nearly keeps it. Most need 20 values or more.
      </EmptyState>
    );
  }
  const { groups, rules } = suggested;
  const evidence = new Map(profile.suggestions.map((one) => [one.name, one.evidence]));
  const chosen = rules.filter(({ name }) => !declined.includes(name));
  const actions = (
    <>
      <Button variant="default" onClick={() => setDeclined(declined.length ? [] : rules.map(({ name }) => name))}>
        {declined.length ? "Select all" : "Select none"}
      </Button>
      <Button
        disabled={!chosen.length}
        onClick={() => onAction({ kind: "validate", show: "all", groups, rules: chosen })}
      >
        Check {counted(chosen.length, "rule")}
      </Button>
    </>
  );
  return (
    <ScrollArea flex={1} styles={{ content: { padding: 20 } }}>
      <Section
        title="Suggested rules"
        description="Keep those that say what you expect of the data. Checking them marks the cells that fail, and they are saved with the rest of what you did."
        actions={actions}
      >
        <List
          rows={rules}
          name={({ name }) => name}
          columns={[
            {
              title: "Rule",
              width: "22%",
              cell: ({ name }) => (
                <Checkbox
                  label={name}
                  checked={!declined.includes(name)}
                  onChange={({ target }) =>
                    setDeclined(target.checked ? declined.filter((one) => one !== name) : [...declined, name])
                  }
                />
              ),
            },
            { title: "Group", width: 120, cell: ({ group }) => capitalised(group) },
            { title: "Why", cell: ({ name }) => evidence.get(name) },
            {
              title: "Formula",
              width: "30%",
              cell: ({ check }) => (
                <Text lineClamp={2} title={check}>
                  <Code bg="none" p={0}>
                    {check}
                  </Code>
                </Text>
              ),
            },
            {
              title: "",
              width: 110,
              align: "right",
              cell: (rule) => (
                <Anchor
                  component="button"
                  onClick={() => onAction({ kind: "validate", show: "failing", groups, rules: [rule] })}
                >
                  Failing rows
                </Anchor>
              ),
            },
          ]}
        />
      </Section>
    </ScrollArea>
  );
}
