import { Anchor, Autocomplete, Button, Checkbox, FileInput, Stack, TextInput } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { IconFiles, IconSearch, IconUpload } from "@tabler/icons-react";
import { useState } from "react";
import { api, client, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, DialogForm, EmptyState, fileSize, List, Loaded, openDialog, Page, RelativeTime } from "@/ui";
import { LoadPage } from "../datasets/upload/LoadPage";
import { send } from "../datasets/upload/send";

type SpaceFile = Schemas["SpaceFile"];

const FILES = "/api/spaces/{space_id}/files";
const SHOWN = 200;

interface UploadProps {
  path: { space_id: number };
  dropped: File[];
  known: SpaceFile[];
}

function UploadDialog({ path, dropped, known }: UploadProps) {
  const [files, setFiles] = useState(dropped);
  const [folder, setFolder] = useState("");
  const [replace, setReplace] = useState(false);
  const folders = known.filter(({ exported }) => !exported).map(({ name }) => name.replace(/\/?[^/]*$/, ""));

  async function upload() {
    if (!files.length) throw new Error("Choose a file first.");
    for (const file of files) {
      const { id } = await send(path.space_id, file);
      const name = [folder.trim(), file.name].filter(Boolean).join("/");
      await client.POST(FILES, { params: { path }, body: { upload: id, name, replace } });
      setFiles((waiting) => waiting.filter((one) => one !== file));
      await refresh(FILES);
    }
  }

  return (
    <DialogForm action="Upload" onSubmit={upload}>
      <FileInput label="Files" placeholder="Choose files" multiple value={files} onChange={setFiles} />
      <Autocomplete
        label="Folder"
        placeholder="None, or such as in"
        comboboxProps={{ position: "top" }} // clear of the buttons
        data={[...new Set(folders)].filter(Boolean)}
        value={folder}
        onChange={setFolder}
      />
      <Checkbox label="Replace files of the same name" checked={replace} onChange={() => setReplace(!replace)} />
    </DialogForm>
  );
}

function Files({ files, onLoad }: { files: SpaceFile[]; onLoad: (name: string) => void }) {
  const { path } = useSpace();
  const [search, setSearch] = useState("");
  const found = files.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const remove = (name: string) =>
    confirm({
      title: `Delete ${name}`,
      message: "This cannot be undone.",
      action: "Delete",
      onConfirm: () =>
        client.DELETE("/api/spaces/{space_id}/file", { params: { path, query: { name } } }).then(() => refresh(FILES)),
    });
  return (
    <Stack gap="xs">
      <TextInput
        w={260}
        aria-label="Find a file"
        placeholder="Find a file"
        description={found.length > SHOWN && `The newest ${SHOWN} are shown.`}
        leftSection={<IconSearch size={14} />}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <List
        rows={found.slice(0, SHOWN)}
        name={({ name }) => name}
        empty={<EmptyState icon={IconSearch} title="No file has such a name" />}
        columns={[
          {
            title: "Name",
            cell: ({ name }) => (
              <Anchor href={`/api/spaces/${path.space_id}/file?${new URLSearchParams({ name })}`} download fw={500}>
                {name.replace("../export/", "")}
              </Anchor>
            ),
          },
          { title: "Folder", width: 120, cell: ({ exported }) => (exported ? "Export" : "Import") },
          { title: "Size", align: "right", width: 100, cell: ({ bytes }) => fileSize(bytes) },
          { title: "Changed", width: 150, cell: ({ changed_at }) => <RelativeTime time={changed_at} /> },
        ]}
        actions={({ name }) => [
          { label: "Load into a dataset", onClick: () => onLoad(name) },
          { label: "Delete", danger: true, onClick: () => remove(name) },
        ]}
      />
    </Stack>
  );
}

export function FilesPage() {
  const { path } = useSpace();
  const query = api.useQuery("get", FILES, { params: { path } });
  const upload = (dropped: File[]) =>
    openDialog("Upload files", <UploadDialog path={path} dropped={dropped} known={query.data ?? []} />);
  const [loading, load] = useState<string>();
  if (loading) return <LoadPage files={[{ name: loading }]} onClose={() => load(undefined)} />;
  return (
    <Page
      title="Files"
      actions={
        <Button leftSection={<IconUpload size={15} />} onClick={() => upload([])}>
          Upload files
        </Button>
      }
    >
      <Dropzone.FullScreen onDrop={upload}>
        <EmptyState icon={IconUpload} title="Drop to upload" />
      </Dropzone.FullScreen>
      <Loaded query={query}>
        {(files) =>
          files.length ? (
            <Files files={files} onLoad={load} />
          ) : (
            <EmptyState icon={IconFiles} title="No files yet">
              Workflows read the files that you upload here, and their exports appear here. To explore a file or keep
              its history, load it under Datasets instead.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}
