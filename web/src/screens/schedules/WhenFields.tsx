import { Chip, Group, Paper, Select, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api } from "@/api/client";
import { problemsOf } from "@/api/errors";
import { useSpace } from "@/app/session";
import { Prose } from "@/ui";
import { timeIn } from "./shared";

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export interface When {
  when: string;
  zone: string;
}

interface Props {
  label: string;
  /** Phrases to start from, each under a short name. */
  examples: Record<string, string>;
  value: When;
  onChange: (value: Partial<When>) => void;
}

export function WhenFields({ label, examples, value, onChange }: Props) {
  return (
    <>
      <Group align="start" gap="xs" wrap="nowrap">
        <TextInput
          label={label}
          flex={1}
          required
          withAsterisk={false}
          value={value.when}
          onChange={({ target }) => onChange({ when: target.value })}
        />
        <Select
          label="Time zone"
          w={200}
          searchable
          allowDeselect={false}
          data={[...new Set([value.zone, "UTC", ...Intl.supportedValuesOf("timeZone")])]}
          value={value.zone}
          onChange={(zone) => zone && onChange({ zone })}
        />
      </Group>
      <Group gap={6}>
        {Object.entries(examples).map(([name, when]) => (
          <Chip key={name} size="xs" type="radio" checked={value.when === when} onChange={() => onChange({ when })}>
            {name}
          </Chip>
        ))}
      </Group>
      <Meaning {...value} />
    </>
  );
}

function Meaning({ when: typed, zone }: When) {
  const [when] = useDebouncedValue(typed, 250);
  const { data, error } = api.useQuery(
    "post",
    "/api/spaces/{space_id}/schedules/reading",
    { params: { path: useSpace().path }, body: { when, zone } },
    { placeholderData: keepPreviousData },
  );
  const [problem] = problemsOf(error);
  const times = data?.next_runs.map((time) => timeIn(zone, time)).join("  ·  ");
  const otherwise =
    data?.kind === "real time" ? "It watches the sources that read unprocessed batches." : "That time has passed.";
  return (
    <Paper bg="var(--sw-sunken)" p="sm" mih={64} role="status" aria-label="Meaning">
      {(problem || data) && (
        <Stack gap={2}>
          <Text fw={500} c={problem && "red"}>
            <Prose>{problem?.message ?? data?.description ?? ""}</Prose>
          </Text>
          <Text c="dimmed" size="xs">
            {problem ? <Prose>{problem.hint ?? ""}</Prose> : times ? `Next: ${times}` : otherwise}
          </Text>
        </Stack>
      )}
    </Paper>
  );
}
