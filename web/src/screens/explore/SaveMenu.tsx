import { Button, Menu, TextInput } from "@mantine/core";
import { IconChevronDown } from "@tabler/icons-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { client, refresh } from "@/api/client";
import { useSpace } from "@/app/session";
import { DialogForm, openDialog } from "@/ui";

function NameDialog({ about, onSave }: { about: string; onSave: (name: string) => Promise<void> }) {
  const [name, setName] = useState("");
  return (
    <DialogForm action="Save" onSubmit={() => onSave(name.trim())}>
      <TextInput
        label="Name"
        description={about}
        value={name}
        onChange={({ target }) => setName(target.value)}
        required
        data-autofocus
      />
    </DialogForm>
  );
}

interface Props {
  document: string;
  port: string;
  summary: string;
}

export function SaveMenu({ document, port, summary }: Props) {
  const { path, link } = useSpace();
  const navigate = useNavigate();

  async function asView(name: string) {
    const written = await client.POST("/api/spaces/{space_id}/workflow-text", {
      params: { path },
      body: { content: document },
    });
    const body = { name, summary, document: written.data?.document ?? document, output: port };
    await client.POST("/api/spaces/{space_id}/views", { params: { path }, body });
    await refresh("/api/spaces/{space_id}/views");
    await navigate(link(`explore?${new URLSearchParams({ view: name })}`));
  }

  async function asWorkflow(name: string) {
    await client.POST("/api/spaces/{space_id}/workflows", { params: { path }, body: { name, content: document } });
    await refresh("/api/spaces/{space_id}/workflows");
    await navigate(link(`workflows/${encodeURIComponent(name)}`));
  }

  const item = (kind: string, about: string, onSave: (name: string) => Promise<void>) => (
    <Menu.Item onClick={() => openDialog(`Save as a ${kind}`, <NameDialog about={about} onSave={onSave} />)}>
      As a {kind}
    </Menu.Item>
  );
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button rightSection={<IconChevronDown size={14} />}>Save</Button>
      </Menu.Target>
      <Menu.Dropdown miw={160}>
        {item("view", "A view does the same to the latest rows each time that it is read.", asView)}
        {item("workflow", "It opens in the editor, where you can add steps and run it.", asWorkflow)}
      </Menu.Dropdown>
    </Menu>
  );
}
