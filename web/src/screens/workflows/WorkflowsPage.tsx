import { Anchor, Button, Checkbox, Group, NavLink, Stack, Text, TextInput } from "@mantine/core";
import { IconFolder, IconPlus, IconRoute, IconSearch, IconUpload } from "@tabler/icons-react";
import { useState } from "react";
import { Link, useNavigate, useSearchParams } from "react-router";
import { api, client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { fromTree, mappingOf } from "@/forms/values";
import {
  confirm,
  counted,
  EmptyState,
  List,
  Loaded,
  notifyError,
  openDialog,
  Page,
  RelativeTime,
  saveFile,
} from "@/ui";
import { addressOf, askForName, foldersOf, ImportDialog, LIST, MoveDialog, RenameDialog, refreshList } from "./dialogs";
import { askToRun } from "./RunDialog";

type Entry = Schemas["WorkflowEntry"];

function useActions() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const one = (name: string) => ({ params: { path: { ...path, name } } });
  const open = (name: string) => navigate(link(addressOf(name)));
  const read = async (name: string) =>
    (await client.GET("/api/spaces/{space_id}/workflows/{name}", one(name))).data as Schemas["OpenWorkflow"];
  return {
    create: (folder: string) => askForName("New workflow", path, { name: "", folder }, open),
    import: () => openDialog("Import workflows", <ImportDialog path={path} />),
    move: (names: string[]) => openDialog("Move to a folder", <MoveDialog path={path} names={names} />),
    rename: (name: string) => openDialog(`Rename ${name}`, <RenameDialog path={path} name={name} />),
    duplicate: (name: string) =>
      read(name).then(({ document, folder }) => {
        askForName(`Duplicate ${name}`, path, { name: `${name} (copy)`, folder, document }, open);
      }, notifyError),
    run: (name: string) =>
      read(name).then(({ tree, version }) => {
        const started = (id: number) => navigate(link(`runs/${id}`));
        askToRun({ path, name, flow: mappingOf(fromTree(tree)), version: async () => version, started });
      }, notifyError),
    schedule: (workflow: string) => navigate(link(`schedules?${new URLSearchParams({ workflow })}`)),
    export: (names: string[]) =>
      client
        .POST("/api/spaces/{space_id}/workflow-exports", { params: { path }, body: { names }, parseAs: "blob" })
        .then(
          ({ data }) => saveFile(data as Blob, `${names.length > 1 ? "workflows" : names[0]}.workflow`),
          notifyError,
        ),
    delete: (name: string) =>
      confirm({
        title: `Delete ${name}`,
        message: "The workflow and all its versions are deleted. This cannot be undone.",
        action: "Delete",
        onConfirm: () => client.DELETE("/api/spaces/{space_id}/workflows/{name}", one(name)).then(refreshList),
      }),
  };
}

function isIn({ folder }: Entry, chosen: string): boolean {
  return !chosen || `${folder}/`.startsWith(`${chosen}/`);
}

function Folders({ workflows, chosen }: { workflows: Entry[]; chosen: string }) {
  return (
    <nav aria-label="Folders" style={{ width: 200, flex: "none" }}>
      {["", ...foldersOf(workflows)].map((folder) => (
        <NavLink
          key={folder}
          component={Link}
          to={{ search: folder && `?${new URLSearchParams({ folder })}` }}
          active={folder === chosen}
          py={4}
          pl={10 + 14 * (folder.split("/").length - 1)}
          bdrs="default"
          noWrap
          label={folder.split("/").at(-1) || "All workflows"}
          leftSection={folder ? <IconFolder size={15} /> : <IconRoute size={15} />}
          rightSection={
            <Text size="xs" c="dimmed">
              {workflows.filter((workflow) => isIn(workflow, folder)).length}
            </Text>
          }
        />
      ))}
    </nav>
  );
}

function Workflows({ workflows }: { workflows: Entry[] }) {
  const { link } = useSpace();
  const actions = useActions();
  const [search, setSearch] = useState("");
  const [ticked, setTicked] = useState<string[]>([]);
  const shown = workflows.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const all = shown.map(({ name }) => name);
  const names = all.filter((name) => ticked.includes(name));
  const tick = (name: string) =>
    setTicked(names.includes(name) ? names.filter((one) => one !== name) : [...names, name]);
  return (
    <Stack gap="xs" flex={1} miw={0}>
      <Group gap="xs" pl={13}>
        <Checkbox
          aria-label="Select all"
          checked={names.length > 0}
          indeterminate={names.length > 0 && names.length < all.length}
          onChange={() => setTicked(names.length ? [] : all)}
        />
        <TextInput
          w={260}
          aria-label="Find a workflow"
          placeholder="Find a workflow"
          leftSection={<IconSearch size={14} />}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <Text c="dimmed" ml="auto">
          {names.length ? `${names.length} selected` : counted(shown.length, "workflow")}
        </Text>
        <Button variant="default" disabled={!names.length} onClick={() => actions.move(names)}>
          Move
        </Button>
        <Button variant="default" disabled={!names.length} onClick={() => actions.export(names)}>
          Export
        </Button>
      </Group>
      <List
        rows={shown}
        name={({ name }) => name}
        empty={<EmptyState icon={IconSearch} title="No workflow here has such a name" />}
        columns={[
          {
            title: "",
            width: 28,
            cell: ({ name }) => (
              <Checkbox aria-label={`Select ${name}`} checked={names.includes(name)} onChange={() => tick(name)} />
            ),
          },
          {
            title: "Name",
            cell: ({ name }) => (
              <Anchor component={Link} to={link(addressOf(name))} fw={500}>
                {name}
              </Anchor>
            ),
          },
          { title: "Folder", cell: ({ folder }) => folder.replaceAll("/", " / ") },
          { title: "Version", align: "right", width: 80, cell: ({ version }) => version },
          { title: "Saved", width: 150, cell: ({ saved_at }) => <RelativeTime time={saved_at} /> },
          { title: "By", width: 150, cell: ({ saved_by }) => saved_by },
        ]}
        actions={({ name }) => [
          { label: "Run", onClick: () => actions.run(name) },
          { label: "Schedule", onClick: () => actions.schedule(name) },
          { label: "Rename", onClick: () => actions.rename(name) },
          { label: "Duplicate", onClick: () => actions.duplicate(name) },
          { label: "Move to a folder", onClick: () => actions.move([name]) },
          { label: "Export", onClick: () => actions.export([name]) },
          { label: "Delete", danger: true, onClick: () => actions.delete(name) },
        ]}
      />
    </Stack>
  );
}

export function WorkflowsPage() {
  const query = api.useQuery("get", LIST, { params: { path: useSpace().path } });
  const actions = useActions();
  const asked = useSearchParams()[0].get("folder") ?? "";
  const folders = foldersOf(query.data ?? []);
  const folder = folders.includes(asked) ? asked : "";
  return (
    <Page
      title="Workflows"
      actions={
        <>
          <Button variant="default" leftSection={<IconUpload size={15} />} onClick={actions.import}>
            Import
          </Button>
          <Button leftSection={<IconPlus size={15} />} onClick={() => actions.create(folder)}>
            New workflow
          </Button>
        </>
      }
    >
      <Loaded query={query}>
        {(workflows) =>
          workflows.length ? (
            <Group align="start" wrap="nowrap" gap="lg">
              {folders.length > 0 && <Folders workflows={workflows} chosen={folder} />}
              <Workflows workflows={workflows.filter((workflow) => isIn(workflow, folder))} />
            </Group>
          ) : (
            <EmptyState
              icon={IconRoute}
              title="No workflows yet"
              action={<Button onClick={() => actions.create("")}>Build the first one</Button>}
            >
              A workflow reads datasets, cleans, combines and checks them, and delivers the result. Build it once, and
              run it whenever new rows come.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}
