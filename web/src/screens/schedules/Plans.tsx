import { Button, Group, MultiSelect, NativeSelect, NumberInput, SimpleGrid, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconRoute } from "@tabler/icons-react";
import { api, client } from "@/api/client";
import { useSpace } from "@/app/session";
import { DialogForm, EmptyState, List, Loaded, notifyError, openDialog, Section } from "@/ui";
import { type Plan, refreshSchedules, usePlans, WorkflowLink } from "./shared";

const PLAN = "/api/spaces/{space_id}/plans/{name}";
const PERIODS = { run: "scheduled time", hour: "hour", day: "day", week: "week", month: "month" };

export function PublishedVersion({ plan }: { plan?: Plan }) {
  const { path } = useSpace();
  const publish = api.useMutation("put", `${PLAN}/published`, { onSuccess: refreshSchedules, onError: notifyError });
  if (!plan) return null;
  const { workflow: name, published, latest } = plan;
  return (
    <Group gap="xs">
      {published !== null && `Version ${published}`}
      {published !== latest && (
        <Button
          variant="light"
          size="compact-xs"
          loading={publish.isPending}
          onClick={() => publish.mutate({ params: { path: { ...path, name } }, body: { version: latest } })}
        >
          Publish version {latest}
        </Button>
      )}
    </Group>
  );
}

export function Plans() {
  return (
    <Section description="A workflow that relies on others starts when they have succeeded for the same period.">
      <Loaded query={usePlans()}>
        {(plans) => (
          <List
            rows={plans}
            name={({ workflow }) => workflow}
            empty={<EmptyState icon={IconRoute} title="This space has no workflows yet" />}
            columns={[
              { title: "Workflow", cell: ({ workflow }) => <WorkflowLink name={workflow} /> },
              { title: "Published", cell: (plan) => <PublishedVersion plan={plan} /> },
              {
                title: "Relies on",
                cell: ({ relies_on, period }) =>
                  relies_on.length > 0 && (
                    <>
                      {relies_on.join(", ")}{" "}
                      <Text span c="dimmed">
                        for the same {PERIODS[period]}
                      </Text>
                    </>
                  ),
              },
              {
                title: "Needed by",
                cell: ({ workflow }) =>
                  plans
                    .filter(({ relies_on }) => relies_on.includes(workflow))
                    .map((other) => other.workflow)
                    .join(", "),
              },
              { title: "Queue", cell: ({ queue }) => queue },
              { title: "Priority", align: "right", width: 90, cell: ({ priority }) => priority },
            ]}
            actions={(plan) => [
              { label: "Edit", onClick: () => openDialog(plan.workflow, <PlanForm plan={plan} plans={plans} />, "lg") },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function PlanForm({ plan: { workflow: name, latest, published, ...settings }, plans }: { plan: Plan; plans: Plan[] }) {
  const { path } = useSpace();
  const params = { path: { ...path, name } };
  const queues = api.useQuery("get", "/api/spaces/{space_id}/queues", { params: { path } }).data;
  const form = useForm({ initialValues: { ...settings, version: published ?? latest } });
  const number = (field: string) => ({ required: true, withAsterisk: false, ...form.getInputProps(field) });

  async function save() {
    const { version, ...body } = form.values;
    if (version !== published) await client.PUT(`${PLAN}/published`, { params, body: { version } });
    await client.PATCH(PLAN, { params, body }).finally(refreshSchedules);
  }

  return (
    <DialogForm action={form.values.version === published ? "Save" : "Publish and save"} onSubmit={save}>
      <SimpleGrid cols={2}>
        <MultiSelect
          label="Relies on"
          searchable
          data={plans.map(({ workflow }) => workflow).filter((other) => other !== name)}
          {...form.getInputProps("relies_on")}
        />
        <NativeSelect
          label="For the same"
          data={Object.entries(PERIODS).map(([value, label]) => ({ value, label }))}
          {...form.getInputProps("period")}
        />
        <NativeSelect label="Queue" data={queues?.map((queue) => queue.name)} {...form.getInputProps("queue")} />
        <NumberInput label="Priority (the higher goes first)" min={-100} max={100} {...number("priority")} />
        <NumberInput label="Published version" min={1} max={latest} {...number("version")} />
        <NumberInput label="Time limit, in minutes" min={0} {...number("time_limit_minutes")} />
        <NumberInput label="Retries, where a retry can help" min={0} max={10} {...number("retries")} />
        <NumberInput label="Seconds before the first retry" min={0} max={3600} {...number("retry_seconds")} />
      </SimpleGrid>
    </DialogForm>
  );
}
