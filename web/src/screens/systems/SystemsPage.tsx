import { Anchor, Button, Text } from "@mantine/core";
import { IconPlug } from "@tabler/icons-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { EmptyState, List, Loaded, openDialog, Page, RelativeTime } from "@/ui";
import { NewSystemForm } from "./forms";
import { SYSTEMS, useCanDefine, useKinds } from "./shared";

export function SystemsPage() {
  const { path, link } = useSpace();
  const canDefine = useCanDefine();
  const kinds = useKinds();
  const add = <Button onClick={() => openDialog("New system", <NewSystemForm />, "xl")}>New system</Button>;
  return (
    <Page title="Systems" actions={canDefine && add}>
      <Loaded query={api.useQuery("get", SYSTEMS, { params: { path } })}>
        {(systems) => (
          <List
            rows={systems}
            name={({ name }) => name}
            empty={
              <EmptyState icon={IconPlug} title={canDefine ? "No systems yet" : "No system is granted to you"}>
                A system is a database, a store of files or a Kafka cluster that workflows read and write. An
                administrator defines it for the environment, and grants it. Nobody is shown its credentials.
              </EmptyState>
            }
            columns={[
              {
                title: "Name",
                cell: ({ id, name }) => (
                  <Anchor component={Link} to={link(`systems/${id}`)} fw={500}>
                    {name}
                  </Anchor>
                ),
              },
              { title: "Description", cell: ({ description }) => <Text c="dimmed">{description}</Text> },
              { title: "Kind", width: 180, cell: ({ kind }) => kinds.find(({ name }) => name === kind)?.title },
              { title: "Changed", width: 140, cell: ({ changed_at }) => <RelativeTime time={changed_at} /> },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
