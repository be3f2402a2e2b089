import { Anchor, Button, Text } from "@mantine/core";
import { IconKey } from "@tabler/icons-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { useSession, useSpace } from "@/app/session";
import { EmptyState, List, Loaded, openDialog, Page, RelativeTime } from "@/ui";
import { ImportForm, NewKeyForm } from "./forms";
import { KINDS } from "./shared";

export function KeysPage() {
  const { path, link } = useSpace();
  const keeper = useSession().data?.user?.rights.includes("keys");
  const actions = (
    <>
      <Button variant="default" onClick={() => openDialog("Import a key", <ImportForm />)}>
        Import
      </Button>
      <Button onClick={() => openDialog("New key", <NewKeyForm />, "lg")}>New key</Button>
    </>
  );
  return (
    <Page title="Encryption keys" actions={keeper && actions}>
      <Loaded query={api.useQuery("get", "/api/spaces/{space_id}/keys", { params: { path } })}>
        {(keys) => (
          <List
            rows={keys}
            name={({ name }) => name}
            empty={
              <EmptyState icon={IconKey} title={keeper ? "No keys yet" : "No key is granted to you"}>
                A key opens encrypted files and locks exports. Pinned to a dataset's source or to an export, it works
                for whoever runs that, and is never shown to them.
              </EmptyState>
            }
            columns={[
              {
                title: "Name",
                cell: ({ id, name }) =>
                  keeper ? (
                    <Anchor component={Link} to={link(`keys/${id}`)} fw={500}>
                      {name}
                    </Anchor>
                  ) : (
                    <Text fw={500}>{name}</Text>
                  ),
              },
              { title: "Description", cell: ({ description }) => <Text c="dimmed">{description}</Text> },
              { title: "Kind", width: 180, cell: ({ kind }) => KINDS[kind] },
              { title: "Changed", width: 140, cell: ({ changed_at }) => <RelativeTime time={changed_at} /> },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
