import { Anchor, Button } from "@mantine/core";
import { IconUsersGroup } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { api, client, refresh } from "@/api/client";
import { useSpace } from "@/app/session";
import { capitalised, confirm, counted, EmptyState, List, Loaded, number, openDialog, Page, RelativeTime } from "@/ui";
import { LoadForm } from "./LoadForm";
import { STORES, type Store, storePage } from "./shared";

export function StoresPage() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const stores = api.useQuery("get", STORES, { params: { path } });
  const create = () =>
    openDialog(
      "Find duplicates",
      <LoadForm taken={stores.data?.map(({ name }) => name)} onLoaded={(name) => navigate(link(storePage(name)))} />,
    );
  const drop = ({ name, records, decisions }: Store) =>
    confirm({
      title: `Delete ${name}?`,
      message: `Its ${counted(records, "record")}, their cluster ids and ${counted(decisions, "decision")} will be deleted for good.`,
      action: "Delete store",
      onConfirm: () =>
        client.DELETE(`${STORES}/{name}`, { params: { path: { ...path, name } } }).then(() => refresh(STORES)),
    });
  return (
    <Page title="Duplicates" actions={<Button onClick={create}>New store</Button>}>
      <Loaded query={stores}>
        {(all) => (
          <List
            rows={all}
            name={(store) => store.name}
            empty={
              <EmptyState
                icon={IconUsersGroup}
                title="No duplicate store yet"
                action={<Button onClick={create}>Choose a dataset</Button>}
              >
                A store finds the records that stand for one person or organisation, and keeps their ids and your
                decisions from load to load. A workflow's Find duplicates step can load one too.
              </EmptyState>
            }
            columns={[
              {
                title: "Store",
                cell: ({ name }) => (
                  <Anchor component={Link} to={link(storePage(name))} fw={500}>
                    {name}
                  </Anchor>
                ),
              },
              { title: "Matches", cell: ({ match }) => capitalised(match) },
              { title: "Records", align: "right", width: 110, cell: ({ records }) => number(records) },
              { title: "Clusters", align: "right", width: 110, cell: ({ clusters }) => number(clusters) },
              { title: "Decisions", align: "right", width: 110, cell: ({ decisions }) => number(decisions) },
              { title: "Changed", width: 140, cell: ({ changed_at }) => <RelativeTime time={changed_at} /> },
            ]}
            actions={(store) => [{ label: "Delete", danger: true, onClick: () => drop(store) }]}
          />
        )}
      </Loaded>
    </Page>
  );
}
