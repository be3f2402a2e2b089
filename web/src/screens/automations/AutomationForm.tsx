import { Autocomplete, MultiSelect, SegmentedControl, Select, TagsInput, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useState } from "react";
import { api, client, refresh } from "@/api/client";
import { useSpace } from "@/app/session";
import { DialogForm } from "@/ui";
import { ParameterFields, usePlans } from "../schedules/shared";
import { type Automation, EVENTS } from "./events";

export const AUTOMATION = "/api/spaces/{space_id}/automations/{name}";
export const refreshAutomations = () => refresh("/api/spaces/{space_id}/automations");

const DEEDS = [
  { value: "email", label: "Send an e-mail" },
  { value: "webhook", label: "Call a webhook" },
  { value: "run", label: "Run a workflow" },
];
const NEW: Automation = {
  name: "",
  events: ["run.failed", "run.stopped"],
  about: "",
  email: [],
  title: "",
  message: "",
  webhook: "",
  run: "",
  parameters: {},
  enabled: true,
};

export function AutomationForm({ saved }: { saved?: Automation }) {
  const { path } = useSpace();
  const form = useForm({ initialValues: saved ?? NEW });
  const [deed, setDeed] = useState(saved?.run ? "run" : saved?.webhook ? "webhook" : "email");
  const plans = usePlans().data ?? [];
  const datasets = api.useQuery("get", "/api/spaces/{space_id}/datasets", { params: { path } }).data ?? [];
  const webhooks = api.useQuery("get", "/api/spaces/{space_id}/webhooks", { params: { path } }).data ?? [];
  const { name, email, webhook, run, ...settings } = form.values;
  const target = plans.find(({ workflow }) => workflow === run);

  async function save() {
    const body = { ...settings, ...(deed === "email" ? { email } : deed === "run" ? { run } : { webhook }) };
    if (saved) await client.PUT(AUTOMATION, { params: { path: { ...path, name } }, body });
    else await client.POST("/api/spaces/{space_id}/automations", { params: { path }, body: { ...body, name } });
    await refreshAutomations();
  }

  return (
    <DialogForm action={saved ? "Save" : "Create"} onSubmit={save}>
      {!saved && <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />}
      <MultiSelect
        label="When"
        hidePickedOptions
        data={Object.entries(EVENTS).map(([value, label]) => ({ value, label }))}
        {...form.getInputProps("events")}
      />
      <Autocomplete
        label="Only for"
        placeholder="Any workflow, dataset or event of your own"
        data={[...new Set([...plans.map(({ workflow }) => workflow), ...datasets.map((one) => one.name)])]}
        {...form.getInputProps("about")}
      />
      <SegmentedControl aria-label="Then" mt="xs" data={DEEDS} value={deed} onChange={setDeed} />
      {deed === "email" && (
        <>
          <TagsInput label="To" splitChars={[",", ";", " "]} {...form.getInputProps("email")} />
          <TextInput label="Subject" placeholder="What has happened" {...form.getInputProps("title")} />
          <Textarea
            label="Message"
            description={`\${subject}, \${event}, \${run} and the event's other items are filled in.`}
            placeholder="The event's items"
            autosize
            minRows={2}
            {...form.getInputProps("message")}
          />
        </>
      )}
      {deed === "webhook" && (
        <Select
          label="Webhook"
          description="An administrator of the server sets the addresses."
          required
          data={webhooks.map((one) => one.name)}
          {...form.getInputProps("webhook")}
        />
      )}
      {deed === "run" && (
        <Select
          label="Workflow"
          description="Of those that have a published version."
          required
          searchable
          data={plans.filter(({ published }) => published).map(({ workflow }) => workflow)}
          value={run}
          onChange={(chosen) => form.setValues({ run: chosen ?? "", parameters: {} })}
        />
      )}
      {deed === "run" && target?.published && (
        <ParameterFields
          workflow={run}
          version={target.published}
          value={settings.parameters}
          onChange={(parameters) => form.setFieldValue("parameters", parameters)}
        />
      )}
    </DialogForm>
  );
}
