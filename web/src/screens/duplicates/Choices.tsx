import { Badge, Group, Stack, Text } from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { capitalised, List, Loaded, Section } from "@/ui";
import { STORES, type Store, signed, useStoreParams } from "./shared";

export type Choice = Schemas["MatchingChoice"];
type Element = { comparison: string; weights: { same?: Record<string, number> } };

const LEVELS = ["exact", "typo", "variant", "similar", "partial", "different"];

function Weight({ bits }: { bits: number | undefined }) {
  return (
    bits !== undefined && <Text c={Math.abs(bits) < 1 ? "dimmed" : bits > 0 ? "green" : "red"}>{signed(bits)}</Text>
  );
}

export function Choices({ choices }: { choices: Choice[] }) {
  const of = (setting: string) => choices.filter((choice) => choice.setting === setting);
  const keys = (of("blocking")[0]?.value ?? []) as string[][];
  return (
    <Stack gap="lg">
      <Section title="Roles" description={`What each column is taken to hold, to match ${of("match")[0]?.value}.`}>
        <List
          rows={of("roles")}
          name={({ name }) => String(name)}
          columns={[
            { title: "Column", cell: ({ name }) => name },
            { title: "Role", cell: ({ value }) => (value === "ignore" ? "Left out" : capitalised(String(value))) },
            { title: "Because", cell: ({ reason }) => <Text c="dimmed">{reason}</Text> },
          ]}
        />
      </Section>
      <Section title="Weights" description="In bits: each one doubles the odds that two records are the same.">
        <List
          rows={of("elements").map(({ name, value }) => ({ name: String(name), ...(value as Element) }))}
          name={({ name }) => name}
          columns={[
            { title: "Element", cell: ({ name }) => name },
            { title: "Compared as", cell: ({ comparison }) => comparison },
            ...LEVELS.map((level) => ({
              title: capitalised(level),
              align: "right" as const,
              width: 84,
              cell: ({ weights }: Element) => <Weight bits={weights.same?.[level]} />,
            })),
          ]}
        />
      </Section>
      <Section title="Blocking keys" description="Only records that share one of these are compared.">
        <Group gap="xs">
          {keys.map((parts) => (
            <Badge key={parts.join()} color="gray" size="lg" fw={400}>
              {parts.join(" + ")}
            </Badge>
          ))}
        </Group>
      </Section>
    </Stack>
  );
}

export function StoreChoices({ store }: { store: Store }) {
  const query = api.useQuery("get", `${STORES}/{name}/choices`, { params: useStoreParams(store) });
  return (
    <Stack maw={1000}>
      <Loaded query={query}>{(choices) => <Choices choices={choices} />}</Loaded>
      <Text c="dimmed">To change any of these, set it in the workflow step that loads this store.</Text>
    </Stack>
  );
}
