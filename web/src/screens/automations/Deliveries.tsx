import { Text } from "@mantine/core";
import { IconSend } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { api, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { capitalised, EmptyState, List, Loaded, notifyError, RelativeTime, Section, StatusBadge } from "@/ui";
import { EVENTS } from "./events";

const DELIVERIES = "/api/spaces/{space_id}/deliveries";

function Attempts({ attempts, due_at }: Schemas["DeliveryInfo"]) {
  return (
    <div title={attempts.map(({ time, text }) => `${new Date(time).toLocaleString()}: ${text}`).join("\n")}>
      {attempts.at(-1)?.text}
      {attempts.length > 0 && (due_at || attempts.length > 1) && (
        <Text c="dimmed" size="xs">
          Attempt {attempts.length}
          {due_at && `. The next is at ${new Date(due_at).toLocaleTimeString()}.`}
        </Text>
      )}
    </div>
  );
}

export function Deliveries() {
  const { path } = useSpace();
  const retry = api.useMutation("post", `${DELIVERIES}/{delivery_id}/retry`, {
    onSuccess: () => refresh(DELIVERIES),
    onError: notifyError,
  });
  const read = (query: { status?: "failed" }) =>
    api.queryOptions("get", DELIVERIES, { params: { path, query } }, { refetchInterval: 2000 });
  const failed = useQuery(read({ status: "failed" })).data ?? [];
  return (
    <Section description="Those that have failed, then the latest. They are kept for 30 days.">
      <Loaded query={useQuery(read({}))}>
        {(latest) => (
          <List
            rows={[...failed, ...latest.filter(({ id }) => !failed.some((one) => one.id === id))]}
            name={({ id }) => `delivery ${id}`}
            empty={<EmptyState icon={IconSend} title="Nothing has been delivered yet" />}
            columns={[
              { title: "Automation", cell: ({ automation }) => automation },
              { title: "Event", cell: ({ event, subject }) => `${EVENTS[event]}: ${subject}` },
              { title: "When", width: 140, cell: ({ created_at }) => <RelativeTime time={created_at} /> },
              {
                title: "Status",
                width: 110,
                cell: ({ status }) => (
                  <StatusBadge status={status === "delivered" ? "done" : status} label={capitalised(status)} />
                ),
              },
              { title: "Outcome", cell: (delivery) => <Attempts {...delivery} /> },
            ]}
            actions={({ id, status }) => [
              status !== "delivered" && {
                label: "Try again now",
                onClick: () => retry.mutate({ params: { path: { ...path, delivery_id: id } } }),
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
