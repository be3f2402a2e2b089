import { Button, NativeSelect, NumberInput, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api, client, refresh, type Schemas } from "@/api/client";
import { ENGINES } from "@/api/engines";
import { useSession, useSpace } from "@/app/session";
import { DialogForm, List, Loaded, notifyError, number, openDialog, Section } from "@/ui";

const LIVE = { refetchInterval: 2000 };
const refreshQueues = () => refresh("/api/spaces/{space_id}/queues");

export function Queues() {
  const administrator = useSession().data?.user?.administrator ?? false;
  const queues = api.useQuery("get", "/api/spaces/{space_id}/queues", { params: { path: useSpace().path } }, LIVE);
  const remove = api.useMutation("delete", "/api/queues/{name}", { onSuccess: refreshQueues, onError: notifyError });
  return (
    <Stack gap="xl">
      <Section
        description="All spaces share them. A queue's limit holds over all workers together."
        actions={administrator && <Button onClick={() => openDialog("New queue", <QueueForm />)}>New queue</Button>}
      >
        <Loaded query={queues}>
          {(rows) => (
            <List
              rows={rows}
              name={({ name }) => name}
              columns={[
                { title: "Queue", cell: ({ name }) => name },
                { title: "Runs at once", cell: ({ most_runs }) => most_runs ?? <Text c="dimmed">No limit</Text> },
                { title: "Engine", cell: ({ engine }) => ENGINES.find(({ value }) => value === engine)?.label },
                { title: "Running", align: "right", width: 120, cell: ({ running }) => number(running) },
                { title: "Queued", align: "right", width: 120, cell: ({ queued }) => number(queued) },
              ]}
              actions={(queue) => [
                administrator && { label: "Edit", onClick: () => openDialog(queue.name, <QueueForm {...queue} />) },
                administrator &&
                  queue.name !== "default" && {
                    label: "Delete",
                    danger: true,
                    onClick: () => remove.mutate({ params: { path: { name: queue.name } } }),
                  },
              ]}
            />
          )}
        </Loaded>
      </Section>
      {administrator && <Workers />}
    </Stack>
  );
}

function Workers() {
  return (
    <Section title="Workers" description="The server is one. Add others with the command siftwell worker.">
      <Loaded query={api.useQuery("get", "/api/workers", undefined, LIVE)}>
        {(workers) => (
          <List
            rows={workers}
            name={(worker) => worker}
            columns={[
              { title: "Host", cell: (worker) => worker.split(" ")[0] },
              { title: "Process", cell: (worker) => worker.split(" ")[1] },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function QueueForm({ name = "", most_runs, engine = "duckdb" }: Partial<Schemas["QueueInfo"]>) {
  const form = useForm({ initialValues: { name, most: most_runs ?? "", engine } });
  const params = { path: { name: form.values.name } };
  const body = { most_runs: Number(form.values.most) || null, engine: form.values.engine };
  return (
    <DialogForm action="Save" onSubmit={() => client.PUT("/api/queues/{name}", { params, body }).then(refreshQueues)}>
      {!name && <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />}
      <NumberInput
        label="Runs at once"
        placeholder="No limit"
        min={1}
        allowDecimal={false}
        {...form.getInputProps("most")}
      />
      <NativeSelect
        label="Engine"
        description="For the workflows that name none."
        data={ENGINES}
        {...form.getInputProps("engine")}
      />
    </DialogForm>
  );
}
