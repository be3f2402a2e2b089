import { Autocomplete, Checkbox, FileInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, client, queryClient, type Schemas } from "@/api/client";
import { counted, DialogForm, notify, openDialog } from "@/ui";
import { type Choice, fill, TemplateFields } from "./templates";

export interface SpacePath {
  space_id: number;
}

export const LIST = "/api/spaces/{space_id}/workflows";

/** Only the list: a workflow that is open is not read again. */
export function refreshList(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["get", LIST] });
}

export function addressOf(name: string): string {
  return `workflows/${encodeURIComponent(name)}`;
}

/** Every folder, with those that hold only other folders, each after the one that it is in. */
export function foldersOf(workflows: Schemas["WorkflowEntry"][]): string[] {
  const paths = workflows.flatMap(({ folder }) =>
    folder.split("/").map((_, depth, parts) => parts.slice(0, depth + 1)),
  );
  const order = (folder: string) => folder.toLowerCase().replaceAll("/", "\0");
  const folders = [...new Set(paths.map((parts) => parts.join("/")))].filter(Boolean);
  return folders.sort((one, other) => (order(one) < order(other) ? -1 : 1));
}

function FolderInput({ path, ...input }: { path: SpacePath; value: string; onChange: (folder: string) => void }) {
  const { data = [] } = api.useQuery("get", LIST, { params: { path } });
  return (
    <Autocomplete label="Folder" placeholder="None, or such as Finance/Monthly" data={foldersOf(data)} {...input} />
  );
}

interface NameProps {
  path: SpacePath;
  first: Schemas["NewWorkflow"];
  created: (name: string) => unknown;
}

function NameDialog({ path, first, created }: NameProps) {
  const [body, setBody] = useState(first);
  const [choice, setChoice] = useState<Choice | null>(null);

  async function create() {
    const filled = choice && (await fill(path, choice));
    const { data } = await client.POST(LIST, { params: { path }, body: { ...body, ...filled } });
    await refreshList();
    await created(data?.name ?? body.name);
  }

  return (
    <DialogForm action="Create" onSubmit={create}>
      <TextInput
        label="Name"
        required
        data-autofocus
        value={body.name}
        onChange={({ target }) => setBody({ ...body, name: target.value })}
      />
      <FolderInput path={path} value={body.folder ?? ""} onChange={(folder) => setBody({ ...body, folder })} />
      {!first.document && !first.content && <TemplateFields path={path} choice={choice} onChange={setChoice} />}
    </DialogForm>
  );
}

export function askForName(title: string, path: SpacePath, first: NameProps["first"], created: NameProps["created"]) {
  openDialog(title, <NameDialog {...{ path, first, created }} />, first.document || first.content ? "md" : "lg");
}

export function MoveDialog({ path, names }: { path: SpacePath; names: string[] }) {
  const [folder, setFolder] = useState("");
  const move = () =>
    client
      .POST("/api/spaces/{space_id}/workflow-moves", { params: { path }, body: { names, folder } })
      .then(refreshList);
  return (
    <DialogForm action="Move" onSubmit={move}>
      <FolderInput path={path} value={folder} onChange={setFolder} data-autofocus />
    </DialogForm>
  );
}

export function RenameDialog({ path, name }: { path: SpacePath; name: string }) {
  const [body, setBody] = useState({ name });
  const rename = () =>
    client
      .POST("/api/spaces/{space_id}/workflows/{name}/rename", { params: { path: { ...path, name } }, body })
      .then(refreshList);
  return (
    <DialogForm action="Rename" onSubmit={rename}>
      <TextInput
        label="Name"
        description="Its runs and schedules go with it. Programs that start it by name need the new one."
        required
        data-autofocus
        value={body.name}
        onChange={({ target }) => setBody({ name: target.value })}
      />
    </DialogForm>
  );
}

export function ImportDialog({ path }: { path: SpacePath }) {
  const [file, setFile] = useState<File | null>(null);
  const [replace, setReplace] = useState(false);

  async function send() {
    if (!file) throw new Error("Choose a file first.");
    const body = { file: await file.text(), name: file.name.replace(/\.[^.]*$/, ""), replace };
    const { data = [] } = await client.POST("/api/spaces/{space_id}/workflow-imports", { params: { path }, body });
    await refreshList();
    notify(`Imported ${counted(data.length, "workflow")}.`);
  }

  return (
    <DialogForm action="Import" onSubmit={send}>
      <FileInput
        label="File"
        placeholder="Choose a .yaml or .workflow file"
        accept=".workflow,.yaml,.yml"
        value={file}
        onChange={setFile}
      />
      <Checkbox
        label="Replace workflows of the same name"
        description="Their earlier versions are kept."
        checked={replace}
        onChange={() => setReplace(!replace)}
      />
    </DialogForm>
  );
}
