import { Button, NumberInput, Select } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconClockExclamation } from "@tabler/icons-react";
import { api, client, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, DialogForm, EmptyState, List, Loaded, notifyError, openDialog, Section } from "@/ui";
import { timeIn } from "./shared";
import { OWN_ZONE, WhenFields } from "./WhenFields";

const DEADLINE = "/api/spaces/{space_id}/deadlines/{name}";
const EXAMPLES = {
  Daily: "every day at 9:00",
  Weekdays: "every weekday at 9:00",
  Weekly: "every Monday at 9:00",
  Monthly: "every month on the 1st at 9:00",
};
const refreshDeadlines = () => refresh("/api/spaces/{space_id}/deadlines");

export function Deadlines() {
  const { path } = useSpace();
  const remove = api.useMutation("delete", DEADLINE, { onSuccess: refreshDeadlines, onError: notifyError });
  return (
    <Section
      description="A dataset without a new batch by its deadline shows on the home page, and an automation can tell you."
      actions={<Button onClick={() => openDialog("Expect a file", <DeadlineForm />, "lg")}>Expect a file</Button>}
    >
      <Loaded query={api.useQuery("get", "/api/spaces/{space_id}/deadlines", { params: { path } })}>
        {(deadlines) => (
          <List
            rows={deadlines}
            name={({ dataset }) => dataset}
            empty={<EmptyState icon={IconClockExclamation} title="No file is expected" />}
            columns={[
              { title: "Dataset", cell: ({ dataset }) => dataset },
              { title: "Deadline", cell: ({ description }) => description },
              { title: "Next", cell: ({ zone, next_runs: [next] }) => next && timeIn(zone, next) },
              { title: "A batch counts for", cell: ({ within_hours }) => counted(within_hours, "hour") },
            ]}
            actions={(deadline) => [
              { label: "Edit", onClick: () => openDialog(deadline.dataset, <DeadlineForm {...deadline} />, "lg") },
              {
                label: "Delete",
                danger: true,
                onClick: () => remove.mutate({ params: { path: { ...path, name: deadline.dataset } } }),
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function DeadlineForm(saved: Partial<Schemas["DeadlineInfo"]>) {
  const { dataset = "", when = EXAMPLES.Daily, zone = OWN_ZONE, within_hours = 12 } = saved;
  const { path } = useSpace();
  const datasets = api.useQuery("get", "/api/spaces/{space_id}/datasets", { params: { path } }).data;
  const form = useForm({ initialValues: { name: dataset, when, zone, within_hours } });
  const { name, ...body } = form.values;
  const save = () => client.PUT(DEADLINE, { params: { path: { ...path, name } }, body }).then(refreshDeadlines);
  return (
    <DialogForm action="Save" onSubmit={save}>
      {!dataset && (
        <Select
          label="Dataset"
          required
          searchable
          data={datasets?.map((one) => one.name)}
          {...form.getInputProps("name")}
        />
      )}
      <WhenFields label="By" examples={EXAMPLES} value={body} onChange={form.setValues} />
      <NumberInput
        label="Hours before the deadline in which a batch counts"
        required
        withAsterisk={false}
        min={0}
        {...form.getInputProps("within_hours")}
      />
    </DialogForm>
  );
}
