import { Button, Switch, Text } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { api, client } from "@/api/client";
import { useSession, useSpace } from "@/app/session";
import { confirm, EmptyState, List, Loaded, notifyError, openDialog, Section, TabbedPage } from "@/ui";
import { AUTOMATION, AutomationForm, refreshAutomations } from "./AutomationForm";
import { Deliveries } from "./Deliveries";
import { type Automation, EVENTS } from "./events";
import { Mail } from "./Mail";
import { Webhooks } from "./Webhooks";

const TABS = [
  { value: "all", title: "Automations", Panel: Automations },
  { value: "deliveries", title: "Deliveries", Panel: Deliveries },
  { value: "webhooks", title: "Webhooks", Panel: Webhooks },
];

export function AutomationsPage() {
  const mail = useSession().data?.user?.administrator ? [{ value: "mail", title: "Mail server", Panel: Mail }] : [];
  return <TabbedPage title="Automations" base={useSpace().link("automations")} tabs={[...TABS, ...mail]} />;
}

function deed({ email, webhook, run }: Automation): string {
  return run ? `Run ${run}` : webhook ? `Call ${webhook}` : `E-mail ${email.join(", ")}`;
}

function Automations() {
  const { path } = useSpace();
  const change = api.useMutation("put", AUTOMATION, { onSuccess: refreshAutomations, onError: notifyError });
  const remove = (name: string) =>
    confirm({
      title: `Delete ${name}?`,
      message: "Its deliveries are deleted too, also those that have yet to go out.",
      action: "Delete automation",
      onConfirm: () => client.DELETE(AUTOMATION, { params: { path: { ...path, name } } }).then(refreshAutomations),
    });
  return (
    <Section
      description="When something happens in this space, send an e-mail, call a webhook or run a workflow."
      actions={<Button onClick={() => openDialog("New automation", <AutomationForm />, "lg")}>New automation</Button>}
    >
      <Loaded query={api.useQuery("get", "/api/spaces/{space_id}/automations", { params: { path } })}>
        {(automations) => (
          <List
            rows={automations}
            name={({ name }) => name}
            empty={
              <EmptyState icon={IconBolt} title="No automations yet">
                Start with an e-mail for every run that fails.
              </EmptyState>
            }
            columns={[
              { title: "Name", cell: ({ name }) => <Text fw={500}>{name}</Text> },
              { title: "When", cell: ({ events }) => events.map((event) => EVENTS[event]).join(", ") },
              { title: "For", cell: ({ about }) => about || <Text c="dimmed">Any</Text> },
              { title: "Then", cell: deed },
              {
                title: "On",
                width: 60,
                cell: ({ name, ...settings }) => (
                  <Switch
                    aria-label={`Use ${name}`}
                    checked={settings.enabled}
                    onChange={({ target }) =>
                      change.mutate({
                        params: { path: { ...path, name } },
                        body: { ...settings, enabled: target.checked },
                      })
                    }
                  />
                ),
              },
            ]}
            actions={(saved) => [
              { label: "Edit", onClick: () => openDialog(saved.name, <AutomationForm saved={saved} />, "lg") },
              { label: "Delete", danger: true, onClick: () => remove(saved.name) },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
