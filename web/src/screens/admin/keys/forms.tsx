import { Checkbox, FileInput, PasswordInput, Radio, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { matchesField, useForm } from "@mantine/form";
import { useState } from "react";
import { useNavigate } from "react-router";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { DialogForm, saveFile } from "@/ui";
import { HoldersField, holderOf, holderValue, PASSWORD_RULE } from "../shared";
import { KEY, type Key, refreshKeys, useKeyParams } from "./shared";

type Material = Schemas["KeyMaterial"];
type Origin = Key["kind"] | "generate";

const ORIGINS: Record<Origin, { label: string; description: string }> = {
  password: {
    label: "A password",
    description: "For Excel, zip, AES Crypt, OpenSSL and OpenPGP files, and keyed_hash.",
  },
  generate: { label: "A new OpenPGP key pair", description: "Others encrypt files for you with its public key." },
  key_pair: { label: "An OpenPGP private key", description: "One that you have already." },
  public_key: { label: "Someone's OpenPGP public key", description: "To encrypt exports for them." },
};

function MaterialFields({
  kind,
  value,
  onChange,
}: {
  kind: Origin;
  value: Material;
  onChange: (to: Material) => void;
}) {
  const field = (name: keyof Material) => ({
    value: value[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...value, [name]: target.value }),
  });
  const armored = { required: true, rows: 5, spellCheck: false, styles: { input: { fontFamily: "monospace" } } };
  const secret = { autoComplete: "new-password", ...field("password") };
  if (kind === "password") return <PasswordInput label="Password" required {...secret} />;
  if (kind === "public_key") {
    return <Textarea label="Public key" description="From gpg --export --armor." {...armored} {...field(kind)} />;
  }
  return (
    kind === "key_pair" && (
      <>
        <Textarea
          label="Private key"
          description="From gpg --export-secret-keys --armor."
          {...armored}
          {...field("private_key")}
        />
        <PasswordInput label="Its passphrase" {...secret} />
      </>
    )
  );
}

function useOpening() {
  const { link } = useSpace();
  const navigate = useNavigate();
  return ({ data }: { data?: Key }) => navigate(link(`keys/${data?.id}`));
}

export function NewKeyForm() {
  const { path } = useSpace();
  const form = useForm({ initialValues: { name: "", description: "" } });
  const [origin, setOrigin] = useState<Origin>("password");
  const [material, setMaterial] = useState<Material>({});
  const body = { ...form.values, ...material, generate: origin === "generate" };
  const choose = (chosen: string) => {
    setOrigin(chosen as Origin);
    setMaterial({});
  };
  return (
    <DialogForm
      action="Create"
      onSubmit={() => client.POST("/api/spaces/{space_id}/keys", { params: { path }, body })}
      afterwards={useOpening()}
    >
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <TextInput label="Description" {...form.getInputProps("description")} />
      <Radio.Group label="Kind" value={origin} onChange={choose}>
        <Stack gap="xs" mt={6}>
          {Object.entries(ORIGINS).map(([value, words]) => (
            <Radio key={value} value={value} {...words} />
          ))}
        </Stack>
      </Radio.Group>
      <MaterialFields kind={origin} value={material} onChange={setMaterial} />
    </DialogForm>
  );
}

export function EditForm({ of: key }: { of: Key }) {
  const params = useKeyParams(key.id);
  const [description, setDescription] = useState(key.description);
  const [material, setMaterial] = useState<Material | null>(null);
  const save = () => client.PATCH(KEY, { params, body: { description, material } }).then(refreshKeys);
  return (
    <DialogForm action="Save" onSubmit={save}>
      <TextInput label="Description" value={description} onChange={({ target }) => setDescription(target.value)} />
      <Checkbox
        label={key.kind === "password" ? "Replace the password" : "Replace the key"}
        description="The old one is lost. Export it first if files still need it."
        checked={material !== null}
        onChange={({ target }) => setMaterial(target.checked ? {} : null)}
      />
      {material && <MaterialFields kind={key.kind} value={material} onChange={setMaterial} />}
    </DialogForm>
  );
}

export function GrantForm({ of: key }: { of: Schemas["KeyDetails"] }) {
  const params = useKeyParams(key.id);
  const [chosen, setChosen] = useState(key.granted_to.map(holderValue));
  const save = () => client.PUT(`${KEY}/grants`, { params, body: chosen.map(holderOf) }).then(refreshKeys);
  return (
    <DialogForm action="Save" onSubmit={save}>
      <HoldersField value={chosen} onChange={setChosen} />
      <Text c="dimmed">Only those who also have the right for encryption keys can edit, export or grant it.</Text>
    </DialogForm>
  );
}

export function ExportForm({ of: key }: { of: Key }) {
  const params = useKeyParams(key.id);
  const form = useForm({
    initialValues: { passphrase: "", again: "" },
    validate: { again: matchesField("passphrase", "The two passphrases differ.") },
  });
  const save = async () => {
    const { again } = form.validate().errors;
    if (again) throw new Error(String(again));
    const { data } = await client.POST(`${KEY}/export`, { params, body: { passphrase: form.values.passphrase } });
    saveFile(new Blob([data?.content ?? ""]), `${key.name}.key`);
  };
  const secret = { required: true, autoComplete: "new-password" };
  return (
    <DialogForm action="Export" onSubmit={save}>
      <Text c="dimmed">You get a file that only this passphrase opens, to keep or to import elsewhere.</Text>
      <PasswordInput
        label="Passphrase"
        description={PASSWORD_RULE}
        data-autofocus
        {...secret}
        {...form.getInputProps("passphrase")}
      />
      <PasswordInput label="Passphrase again" {...secret} {...form.getInputProps("again", { withError: false })} />
    </DialogForm>
  );
}

export function ImportForm() {
  const { path } = useSpace();
  const form = useForm({ initialValues: { file: null as File | null, passphrase: "", name: "" } });
  const send = async () => {
    const { file, passphrase, name } = form.values;
    if (!file) throw new Error("Choose the file that was exported.");
    const body = { content: await file.text(), passphrase, name: name || null };
    return client.POST("/api/spaces/{space_id}/keys/import", { params: { path }, body });
  };
  return (
    <DialogForm action="Import" onSubmit={send} afterwards={useOpening()}>
      <FileInput label="File" placeholder="A key that Siftwell has exported" required {...form.getInputProps("file")} />
      <PasswordInput label="Passphrase" required autoComplete="off" {...form.getInputProps("passphrase")} />
      <TextInput label="Name" placeholder="The one that it had" {...form.getInputProps("name")} />
    </DialogForm>
  );
}
