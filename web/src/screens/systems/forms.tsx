import {
  Alert,
  Button,
  Checkbox,
  Group,
  PasswordInput,
  Select,
  SimpleGrid,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { client } from "@/api/client";
import { useSpace } from "@/app/session";
import { DialogForm, Errors, Prose } from "@/ui";
import { HoldersField, holderOf, holderValue } from "../admin/shared";
import {
  type Details,
  type Kind,
  refreshSystems,
  type Setting,
  type Settings,
  SYSTEM,
  SYSTEMS,
  settingsOf,
  useKinds,
  useSystemParams,
} from "./shared";

const GROUPS: Record<Kind["holds"], string> = { tables: "Databases", files: "Files", topics: "Messages" };

interface FieldProps {
  setting: Setting;
  value: Settings[string] | undefined;
  /** A credential that is there already. */
  stored: boolean;
  onChange: (value: Settings[string]) => void;
}

function Field({ setting, value, stored, onChange }: FieldProps) {
  const about = { label: setting.label, description: <Prose>{setting.description ?? ""}</Prose> };
  if (setting.type === "boolean") {
    const checked = Boolean(value ?? setting.default);
    return <Checkbox {...about} checked={checked} onChange={({ target }) => onChange(target.checked)} />;
  }
  const inputWrapperOrder: ("label" | "input" | "description")[] = ["label", "input", "description"];
  const shown = { ...about, inputWrapperOrder, required: setting.required && !stored };
  if (setting.enum) {
    const chosen = String(value ?? setting.default ?? "");
    return <Select {...shown} data={setting.enum} value={chosen} allowDeselect={false} onChange={onChange} />;
  }
  const typed = {
    ...shown,
    value: String(value ?? ""),
    placeholder: stored && value === undefined ? "Stored, and not shown" : String(setting.default ?? ""),
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || null),
  };
  if (setting.multiline) return <Textarea {...typed} rows={3} style={{ gridColumn: "1 / -1" }} />;
  if (setting.writeOnly) return <PasswordInput {...typed} autoComplete="new-password" />;
  return <TextInput {...typed} autoComplete="off" inputMode={setting.type === "integer" ? "numeric" : undefined} />;
}

interface FieldsProps {
  kind: Kind;
  values: Settings;
  stored?: string[];
  onChange: (values: Settings) => void;
}

function Fields({ kind, values, stored = [], onChange }: FieldsProps) {
  return (
    <>
      <Text c="dimmed">
        <Prose>{kind.description}</Prose>
      </Text>
      <SimpleGrid cols={2} verticalSpacing="xs">
        {settingsOf(kind).map((setting) => (
          <Field
            key={setting.name}
            setting={setting}
            value={values[setting.name]}
            stored={stored.includes(setting.name)}
            onChange={(value) => onChange({ ...values, [setting.name]: value })}
          />
        ))}
      </SimpleGrid>
    </>
  );
}

export function TestOutcome({ test }: { test: UseMutationResult<{ data?: { message: string } }, Error, void> }) {
  if (!test.data) return <Errors error={test.error} />;
  return (
    <Alert color="green" p="sm" icon={<IconCircleCheck size={18} />}>
      {test.data.data?.message}
    </Alert>
  );
}

export function NewSystemForm() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const kinds = useKinds();
  const [about, setAbout] = useState({ name: "", description: "", kind: "postgresql" });
  const [settings, setSettings] = useState<Settings>({});
  const kind = kinds.find(({ name }) => name === about.kind);
  const test = useMutation({
    mutationFn: () => client.POST(`${SYSTEMS}/test`, { params: { path }, body: { kind: about.kind, settings } }),
  });
  const change = (next: Settings) => {
    setSettings(next);
    test.reset();
  };
  const typed = (name: "name" | "description") => ({
    value: about[name],
    onChange: ({ target }: { target: { value: string } }) => setAbout({ ...about, [name]: target.value }),
  });
  const choices = Object.entries(GROUPS).map(([holds, group]) => ({
    group,
    items: kinds.filter((one) => one.holds === holds).map(({ name, title }) => ({ value: name, label: title })),
  }));
  return (
    <DialogForm
      action="Create"
      onSubmit={() => client.POST(SYSTEMS, { params: { path }, body: { ...about, settings } })}
      afterwards={({ data }) => refreshSystems().then(() => navigate(link(`systems/${data?.id}`)))}
    >
      <SimpleGrid cols={2}>
        <TextInput label="Name" required data-autofocus {...typed("name")} />
        <Select
          label="Kind"
          data={choices}
          value={about.kind}
          allowDeselect={false}
          maxDropdownHeight={420}
          onChange={(chosen) => {
            setAbout({ ...about, kind: chosen ?? about.kind });
            change({});
          }}
        />
      </SimpleGrid>
      <TextInput label="Description" {...typed("description")} />
      {kind && <Fields kind={kind} values={settings} onChange={change} />}
      <Group>
        <Button variant="default" loading={test.isPending} onClick={() => test.mutate()}>
          Test connection
        </Button>
      </Group>
      <TestOutcome test={test} />
    </DialogForm>
  );
}

export function EditForm({ of: system, kind }: { of: Details; kind: Kind }) {
  const params = useSystemParams(system.id);
  const [description, setDescription] = useState(system.description);
  const [settings, setSettings] = useState(system.settings as Settings);
  const save = () =>
    client.PATCH(SYSTEM, { params, body: { description, settings } }).then(() => void refreshSystems());
  return (
    <DialogForm action="Save" onSubmit={save}>
      <TextInput label="Description" value={description} onChange={({ target }) => setDescription(target.value)} />
      <Fields kind={kind} values={settings} stored={system.credentials} onChange={setSettings} />
      {system.credentials.length > 0 && (
        <Text c="dimmed">To change anything but a time limit, enter the credentials again.</Text>
      )}
    </DialogForm>
  );
}

export function GrantForm({ of: system }: { of: Details }) {
  const params = useSystemParams(system.id);
  const [chosen, setChosen] = useState(system.granted_to.map(holderValue));
  const save = () =>
    client.PUT(`${SYSTEM}/grants`, { params, body: chosen.map(holderOf) }).then(() => void refreshSystems());
  return (
    <DialogForm action="Save" onSubmit={save}>
      <HoldersField value={chosen} onChange={setChosen} />
      <Text c="dimmed">
        They can do all that the system's account may do. If you take a grant away, the steps that its holder has saved
        stop working.
      </Text>
    </DialogForm>
  );
}
