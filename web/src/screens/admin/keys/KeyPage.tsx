import { Button, Code, Stack, Text } from "@mantine/core";
import { useNavigate, useParams } from "react-router";
import { api, client } from "@/api/client";
import { useSpace } from "@/app/session";
import { ActionMenu, confirm, List, Loaded, openDialog, Page, Section, saveFile } from "@/ui";
import { Who } from "../shared";
import { EditForm, ExportForm, GrantForm } from "./forms";
import { Pins } from "./Pins";
import { KEY, KINDS, useKeyParams } from "./shared";

export function KeyPage() {
  const { link } = useSpace();
  const navigate = useNavigate();
  const params = useKeyParams(Number(useParams().id));
  const query = api.useQuery("get", KEY, { params });
  const key = query.data;
  const remove = () =>
    confirm({
      title: `Delete ${key?.name}?`,
      message: "Files that only this key opens can never be read again, unless you have exported it.",
      action: "Delete key",
      onConfirm: () => client.DELETE(KEY, { params }).then(() => navigate(link("keys"))),
    });
  return (
    <Page
      title={key?.name ?? "Key"}
      parents={[{ label: "Encryption keys", to: link("keys") }]}
      detail={key && KINDS[key.kind]}
      actions={
        key && (
          <>
            <Button variant="default" onClick={() => openDialog(`Export ${key.name}`, <ExportForm of={key} />)}>
              Export
            </Button>
            <Button variant="default" onClick={() => openDialog(key.name, <EditForm of={key} />, "lg")}>
              Edit
            </Button>
            <ActionMenu label="More actions" actions={[{ label: "Delete", danger: true, onClick: remove }]} />
          </>
        )
      }
    >
      <Loaded query={query}>
        {(key) => (
          <Stack gap={32} maw={820}>
            {key.description && <Text>{key.description}</Text>}
            <Section
              title="Granted to"
              description="They can use it and pin it, as can the server's administrators."
              actions={
                <Button variant="default" onClick={() => openDialog(`Grant ${key.name}`, <GrantForm of={key} />)}>
                  Grant
                </Button>
              }
            >
              <List
                rows={key.granted_to}
                name={({ kind, id }) => `${kind} ${id}`}
                columns={[{ title: "Name", cell: ({ kind, name }) => <Who kind={kind} name={name} /> }]}
                empty={
                  <Text c="dimmed" p="sm">
                    Nobody.
                  </Text>
                }
              />
            </Section>
            <Pins of={key} />
            {key.public_key && (
              <Section
                title="Public key"
                description="Give it to those who encrypt files for this key. It is no secret."
                actions={
                  <Button variant="default" onClick={() => saveFile(new Blob([key.public_key]), `${key.name}.asc`)}>
                    Download
                  </Button>
                }
              >
                <Code block mah={180} tabIndex={0}>
                  {key.public_key}
                </Code>
              </Section>
            )}
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}
