import { Anchor, Checkbox, NativeSelect, Select, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import dayjs from "dayjs";
import { useState } from "react";
import { client } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, DialogForm, notify } from "@/ui";
import { ParameterFields, refreshSchedules, type Schedule, usePlans } from "./shared";
import { OWN_ZONE, WhenFields } from "./WhenFields";

export const SCHEDULE = "/api/spaces/{space_id}/schedules/{schedule_id}";

const MISSED = [
  { value: "auto", label: "All if it uses dates, else the latest" },
  { value: "all", label: "Run them all" },
  { value: "latest", label: "Run the latest" },
  { value: "skip", label: "Skip them" },
];
const OVERLAP = [
  { value: "wait", label: "Wait for it" },
  { value: "skip", label: "Skip this run" },
  { value: "allow", label: "Run beside it" },
];

export function settingsOf({ when, zone, parameters, missed, overlap, refresh, enabled }: Schedule) {
  return { when, zone, parameters, missed, overlap, refresh, enabled };
}

const NEW: ReturnType<typeof settingsOf> = {
  when: "every day at 6:00",
  zone: OWN_ZONE,
  parameters: {},
  missed: "auto",
  overlap: "wait",
  refresh: false,
  enabled: true,
};

export function ScheduleForm({ schedule, workflow: given }: { schedule?: Schedule; workflow?: string }) {
  const { path } = useSpace();
  const plans = usePlans().data ?? [];
  const [chosen, choose] = useState(schedule?.workflow ?? given ?? null);
  const [publishLatest, setPublishLatest] = useState(false);
  const [more, setMore] = useState(!!schedule);
  const form = useForm({ initialValues: schedule ? settingsOf(schedule) : NEW });
  const plan = plans.length === 1 ? plans[0] : plans.find(({ workflow }) => workflow === chosen);
  const publish = plan && (plan.published === null || publishLatest) ? plan.latest : null;
  const examples = {
    Hourly: "every hour",
    Daily: "every day at 6:00",
    Weekdays: "every weekday at 6:00",
    Weekly: "every Monday at 6:00",
    Monthly: "every month on the 1st at 6:00",
    Once: dayjs().add(1, "day").format("YYYY-MM-DD 06:00"),
    "Real time": "real time",
  };

  async function save() {
    if (schedule) {
      await client.PUT(SCHEDULE, { params: { path: { ...path, schedule_id: schedule.id } }, body: form.values });
    } else {
      const body = { ...form.values, workflow: plan?.workflow ?? "", publish };
      await client.POST("/api/spaces/{space_id}/schedules", { params: { path }, body });
    }
    await refreshSchedules();
  }

  return (
    <DialogForm action={schedule ? "Save" : publish ? "Publish and schedule" : "Schedule"} onSubmit={save}>
      {!schedule && (
        <Select
          label="Workflow"
          required
          withAsterisk={false}
          searchable
          openOnFocus
          data-autofocus={!plan || undefined}
          data={plans.map(({ workflow }) => workflow)}
          value={plan?.workflow ?? null}
          onChange={(name) => {
            choose(name);
            form.setFieldValue("parameters", {});
          }}
        />
      )}
      <WhenFields label="When" examples={examples} value={form.values} onChange={form.setValues} />
      {plan && (
        <>
          <ParameterFields
            workflow={plan.workflow}
            version={publish ?? plan.published ?? plan.latest}
            value={form.values.parameters}
            onChange={(parameters) => form.setFieldValue("parameters", parameters)}
          />
          {!schedule && plan.published !== null && plan.published < plan.latest && (
            <Checkbox
              label={`Publish version ${plan.latest}, in place of version ${plan.published}`}
              checked={publishLatest}
              onChange={({ target }) => setPublishLatest(target.checked)}
            />
          )}
          <Text c="dimmed" size="xs">
            It runs version {publish ?? plan.published}. Later edits are drafts until you publish them.
          </Text>
        </>
      )}
      {more ? (
        <SimpleGrid cols={2}>
          <NativeSelect label="If runs were missed" data={MISSED} {...form.getInputProps("missed")} />
          <NativeSelect label="If another run has not ended" data={OVERLAP} {...form.getInputProps("overlap")} />
          <Checkbox
            label="Let steps with auto-refresh refresh their datasets"
            {...form.getInputProps("refresh", { type: "checkbox" })}
          />
        </SimpleGrid>
      ) : (
        <Anchor component="button" type="button" size="xs" w="fit-content" onClick={() => setMore(true)}>
          More settings
        </Anchor>
      )}
    </DialogForm>
  );
}

export function BackfillForm({ schedule }: { schedule: Schedule }) {
  const params = { path: { ...useSpace().path, schedule_id: schedule.id } };
  const daysAgo = (days: number) => dayjs().subtract(days, "day").format("YYYY-MM-DD");
  const form = useForm({ initialValues: { first: daysAgo(7), last: daysAgo(1) } });
  return (
    <DialogForm
      action="Queue the runs"
      onSubmit={() => client.POST(`${SCHEDULE}/backfill`, { params, body: form.values })}
      afterwards={({ data = [] }) => notify(`Queued ${counted(data.length, "run")}.`)}
    >
      <Text>It runs once for each time on these days, with that time's date parameters: {schedule.description}.</Text>
      <SimpleGrid cols={2}>
        <TextInput type="date" label="First day" required {...form.getInputProps("first")} />
        <TextInput type="date" label="Last day" required {...form.getInputProps("last")} />
      </SimpleGrid>
    </DialogForm>
  );
}
