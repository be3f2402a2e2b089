import {
  Autocomplete,
  Button,
  CloseButton,
  Group,
  Paper,
  Select,
  Stack,
  TagsInput,
  Text,
  TextInput,
} from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { useParams } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { OPERATORS, ORDERING, SPELLINGS } from "@/forms/Condition";
import { Errors, Loaded, notify, Page } from "@/ui";
import { LABEL_RULES } from "./LabelsPage";

type LabelSet = Schemas["LabelSet"];
type Rule = Schemas["LabelSave"]["rules"][number];
type Condition = Rule["conditions"][number];

const ONE = `${LABEL_RULES}/{name}` as const;
const COMBINING = [
  { value: "and", label: "all of these hold" },
  { value: "or", label: "any of these holds" },
];

const replaced = <Item,>(items: Item[], at: number, item: Item) =>
  items.map((old, index) => (index === at ? item : old));
const valuesOf = ({ value = [] }: Condition) => (Array.isArray(value) ? value : [value]);

/** Only an order needs numbers. A code such as 12345 stays text, and so does a number that JSON would change. */
function asSent(condition: Condition): Condition {
  const { operator } = condition;
  const count = operator.endsWith("null") ? 0 : operator === "in" ? undefined : operator === "in_range" ? 2 : 1;
  const isNumber = (value: unknown) =>
    ORDERING.includes(operator) && /^-?(0|[1-9]\d{0,8})(\.\d{1,6})?$/.test(`${value}`);
  const values = valuesOf(condition).slice(0, count);
  return { ...condition, value: values.map((value) => (isNumber(value) ? Number(value) : value)) };
}

export function RulesPage() {
  const { name = "" } = useParams();
  const params = { path: { ...useSpace().path, name } };
  const query = api.useQuery("get", ONE, { params }, { gcTime: 0 });
  return <Loaded query={query}>{(saved) => <Rules key={name} saved={saved} />}</Loaded>;
}

function Rules({ saved }: { saved: LabelSet }) {
  const { path, link } = useSpace();
  const [base, setBase] = useState(saved);
  const [rules, setRules] = useState<Rule[]>(saved.rules);
  const indicators = saved.indicators ?? [];
  const blank: Condition = { column: indicators[0] ?? "", operator: "=", value: [] };
  const save = api.useMutation("put", ONE, {
    onSuccess: (now) => {
      setBase(now);
      setRules(now.rules);
      notify("Saved. The next run uses these rules.");
      return refresh(LABEL_RULES);
    },
  });
  const sent = rules.map((rule) => ({ ...rule, conditions: rule.conditions.map(asSent) }));
  const request = { params: { path: { ...path, name: saved.name } }, body: { rules: sent, version: base.version } };
  return (
    <Page
      title={saved.name}
      parents={[{ label: "Labels", to: link("labels") }]}
      detail={saved.used_by.length ? `Used by ${saved.used_by.join(", ")}` : "No saved workflow uses these rules yet"}
      actions={
        <Button disabled={rules === base.rules} loading={save.isPending} onClick={() => save.mutate(request)}>
          Save
        </Button>
      }
    >
      <Stack gap="sm" maw={860}>
        <Errors error={save.error} />
        {rules.length === 0 && <Text c="dimmed">There are no rules, so nothing is calculated.</Text>}
        {rules.map((rule, at) => (
          <RuleCard
            key={at}
            {...{ rule, indicators, blank }}
            number={at + 1}
            onChange={(next) => setRules(next ? replaced(rules, at, next) : rules.filter((other) => other !== rule))}
          />
        ))}
        <Button
          variant="default"
          w="fit-content"
          leftSection={<IconPlus size={14} />}
          onClick={() => setRules([...rules, { label: "", combine: "and", conditions: [blank] }])}
        >
          Add a rule
        </Button>
      </Stack>
    </Page>
  );
}

interface CardProps {
  rule: Rule;
  number: number;
  indicators: string[];
  blank: Condition;
  onChange: (rule: Rule | null) => void;
}

function RuleCard({ rule, number, indicators, blank, onChange }: CardProps) {
  const { conditions } = rule;
  const setConditions = (next: Condition[]) => onChange({ ...rule, conditions: next });
  return (
    <Paper bd="1px solid var(--sw-line)" p="sm" role="group" aria-label={`Rule ${number}`}>
      <Stack gap="xs">
        <Group gap="xs" wrap="nowrap">
          <Text fw={500}>Label as</Text>
          <TextInput
            aria-label="Label"
            placeholder="adult"
            value={rule.label}
            onChange={({ target }) => onChange({ ...rule, label: target.value })}
          />
          <Text fw={500}>when</Text>
          {conditions.length > 1 && (
            <Select
              aria-label="Combine"
              data={COMBINING}
              value={rule.combine}
              allowDeselect={false}
              onChange={(combine) => onChange({ ...rule, combine: combine === "or" ? "or" : "and" })}
            />
          )}
          <CloseButton ml="auto" aria-label={`Remove rule ${number}`} onClick={() => onChange(null)} />
        </Group>
        {conditions.map((condition, at) => (
          <Group key={at} gap="xs" wrap="nowrap">
            <ConditionFields
              {...{ condition, indicators }}
              onChange={(next) => setConditions(replaced(conditions, at, next))}
            />
            <CloseButton
              ml="auto"
              aria-label="Remove the condition"
              disabled={conditions.length === 1}
              onClick={() => setConditions(conditions.filter((_, index) => index !== at))}
            />
          </Group>
        ))}
        <Button
          variant="subtle"
          size="compact-sm"
          w="fit-content"
          onClick={() => setConditions([...conditions, blank])}
        >
          Add a condition
        </Button>
      </Stack>
    </Paper>
  );
}

interface ConditionProps {
  condition: Condition;
  indicators: string[];
  onChange: (condition: Condition) => void;
}

function ConditionFields({ condition, indicators, onChange }: ConditionProps) {
  const operator = SPELLINGS[condition.operator] ?? condition.operator;
  const texts = valuesOf(condition).map(String);
  const set = (value: string[]) => onChange({ ...condition, value });
  const setColumn = (column: string | null) => onChange({ ...condition, column: column ?? "" });
  const ends =
    operator === "in_range" ? ["From", "To"] : operator === "in" || operator.endsWith("null") ? [] : ["Value"];
  return (
    <>
      {indicators.includes(condition.column) ? (
        <Select
          aria-label="Indicator"
          data={indicators}
          allowDeselect={false}
          value={condition.column}
          onChange={setColumn}
        />
      ) : (
        <Autocomplete
          aria-label="Indicator"
          placeholder="Indicator"
          data={indicators}
          value={condition.column}
          onChange={setColumn}
        />
      )}
      <Select
        aria-label="Test"
        data={Object.entries(OPERATORS).map(([value, label]) => ({ value, label }))}
        value={operator}
        allowDeselect={false}
        onChange={(chosen) => onChange({ ...condition, operator: chosen as Condition["operator"] })}
      />
      {operator === "in" && <TagsInput aria-label="Values" flex={1} splitChars={[]} value={texts} onChange={set} />}
      {ends.map((end, at) => (
        <TextInput
          key={end}
          aria-label={end}
          placeholder={end}
          flex={1}
          value={texts[at] ?? ""}
          onChange={({ target }) => set(ends.map((_, index) => (index === at ? target.value : (texts[index] ?? ""))))}
        />
      ))}
    </>
  );
}
