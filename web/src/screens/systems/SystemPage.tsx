import { Button, Grid, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useNavigate, useParams } from "react-router";
import { api, client } from "@/api/client";
import { useSpace } from "@/app/session";
import { ActionMenu, capitalised, confirm, Errors, List, Loaded, openDialog, Page, Section } from "@/ui";
import { Who } from "../admin/shared";
import { addressOf, askForName } from "../workflows/dialogs";
import { Browser, type Entry } from "./Browser";
import { EditForm, GrantForm, TestOutcome } from "./forms";
import {
  type Details,
  type Kind,
  SYSTEM,
  SYSTEMS,
  settingsOf,
  useCanDefine,
  useKinds,
  useSystemParams,
} from "./shared";

/** A workflow, in which `$${` stands for a literal `${`. */
function reading(system: string, { kind, path }: Entry): string {
  const literal = (text: string) => JSON.stringify(text.replaceAll(/\$\{[^{}]*\}/g, (found) => `$${found}`));
  const setting = kind === "view" ? "table" : kind;
  return `steps:\n  source:\n    type: source\n    system: ${literal(system)}\n    ${setting}: ${literal(path)}\n`;
}

function Definition({ system, kind }: { system: Details; kind: Kind }) {
  const given = settingsOf(kind)
    .map(({ name, label }) => ({
      label,
      value: system.credentials.includes(name) ? "Stored, and not shown" : String(system.settings[name] ?? ""),
    }))
    .filter(({ value }) => value);
  return (
    <Stack gap={32}>
      <Section
        title="Settings"
        actions={
          <Button variant="default" onClick={() => openDialog(system.name, <EditForm of={system} kind={kind} />, "xl")}>
            Edit
          </Button>
        }
      >
        <List
          rows={given}
          name={({ label }) => label}
          columns={[
            { title: "Setting", width: 140, cell: ({ label }) => <Text c="dimmed">{label}</Text> },
            { title: "Value", cell: ({ value }) => value },
          ]}
        />
      </Section>
      <Section
        title="Granted to"
        description="They can browse it and put it in steps."
        actions={
          <Button variant="default" onClick={() => openDialog(`Grant ${system.name}`, <GrantForm of={system} />)}>
            Grant
          </Button>
        }
      >
        <List
          rows={system.granted_to}
          name={({ kind, id }) => `${kind} ${id}`}
          columns={[{ title: "Name", cell: ({ kind, name }) => <Who kind={kind} name={name} /> }]}
          empty={
            <Text c="dimmed" p="sm">
              Only the server's administrators.
            </Text>
          }
        />
      </Section>
    </Stack>
  );
}

export function SystemPage() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const id = Number(useParams().id);
  const params = useSystemParams(id);
  const canDefine = useCanDefine();
  const systems = api.useQuery("get", SYSTEMS, { params: { path } });
  const details = api.useQuery("get", SYSTEM, { params }, { enabled: canDefine }).data;
  const system = systems.data?.find((one) => one.id === id);
  const kind = useKinds().find(({ name }) => name === system?.kind);
  const test = useMutation({ mutationFn: () => client.POST(`${SYSTEM}/test`, { params }) });
  const remove = () =>
    confirm({
      title: `Delete ${system?.name}?`,
      message:
        "Its credentials are forgotten, and the workflows and datasets that use it will fail. Nothing in the system itself is touched.",
      action: "Delete system",
      onConfirm: () => client.DELETE(SYSTEM, { params }).then(() => navigate(link("systems"))),
    });
  const show = (entry: Entry) => {
    const first = { name: `Read ${entry.name}`, folder: "", document: reading(system?.name ?? "", entry) };
    askForName(`New workflow that reads ${entry.name}`, path, first, (name) => navigate(link(addressOf(name))));
  };
  return (
    <Page
      title={system?.name ?? "System"}
      parents={[{ label: "Systems", to: link("systems") }]}
      detail={kind?.title}
      actions={
        system && (
          <>
            <Button variant="default" loading={test.isPending} onClick={() => test.mutate()}>
              Test connection
            </Button>
            <ActionMenu
              label="More actions"
              actions={[canDefine && { label: "Delete", danger: true, onClick: remove }]}
            />
          </>
        )
      }
    >
      <Loaded query={systems}>
        {() =>
          system ? (
            <Stack maw={1200}>
              {system.description && <Text>{system.description}</Text>}
              <TestOutcome test={test} />
              <Grid gap={32}>
                <Grid.Col span={details ? 7 : 12}>
                  <Section
                    title={capitalised(kind?.holds ?? "contents")}
                    description="Choose one to start a workflow from it."
                  >
                    <Browser systemId={id} onPick={show} />
                  </Section>
                </Grid.Col>
                <Grid.Col span={5}>{details && kind && <Definition system={details} kind={kind} />}</Grid.Col>
              </Grid>
            </Stack>
          ) : (
            <Errors error={new Error("There is no such system, or it is not granted to you.")} />
          )
        }
      </Loaded>
    </Page>
  );
}
