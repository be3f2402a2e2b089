import { Anchor, Button, Text, TextInput } from "@mantine/core";
import { IconBookmarks } from "@tabler/icons-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, client, refresh } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, DialogForm, EmptyState, List, Loaded, openDialog, Page, RelativeTime } from "@/ui";

export const LABEL_RULES = "/api/spaces/{space_id}/label-rules";

export function LabelsPage() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const address = (name: string) => link(`labels/${encodeURIComponent(name)}`);
  const remove = (name: string) =>
    confirm({
      title: `Delete the rules ${name}?`,
      message: "The steps that use them will label nobody.",
      action: "Delete rules",
      onConfirm: () =>
        client
          .DELETE(`${LABEL_RULES}/{name}`, { params: { path: { ...path, name } } })
          .then(() => refresh(LABEL_RULES)),
    });
  const create = () => openDialog("New label rules", <NameForm open={(name) => navigate(address(name))} />);
  return (
    <Page title="Labels" actions={<Button onClick={create}>New label rules</Button>}>
      <Loaded query={api.useQuery("get", LABEL_RULES, { params: { path } })}>
        {(sets) => (
          <List
            rows={sets}
            name={({ name }) => name}
            empty={
              <EmptyState icon={IconBookmarks} title="No label rules yet">
                Add a Label step to a workflow and declare its indicators, such as age. Its rules are then edited here.
              </EmptyState>
            }
            columns={[
              {
                title: "Rules",
                cell: ({ name }) => (
                  <Anchor component={Link} to={address(name)}>
                    {name}
                  </Anchor>
                ),
              },
              {
                title: "Labels",
                cell: ({ rules }) =>
                  [...new Set(rules.map(({ label }) => label))].join(", ") || <Text c="dimmed">None yet</Text>,
              },
              { title: "Indicators", cell: ({ indicators }) => indicators?.join(", ") },
              { title: "Used by", cell: ({ used_by }) => used_by.join(", ") },
              { title: "Changed", cell: ({ changed_at }) => changed_at && <RelativeTime time={changed_at} /> },
            ]}
            actions={({ name, version }) => [
              version > 0 && { label: "Delete", danger: true, onClick: () => remove(name) },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}

function NameForm({ open }: { open: (name: string) => unknown }) {
  const [name, setName] = useState("");
  return (
    <DialogForm action="Continue" onSubmit={async () => name.trim()} afterwards={open}>
      <TextInput label="Name" required data-autofocus value={name} onChange={({ target }) => setName(target.value)} />
    </DialogForm>
  );
}
