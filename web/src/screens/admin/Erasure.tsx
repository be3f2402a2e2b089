import { Anchor, Button, Checkbox, Select, Stack, TagsInput, Text, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconEraser } from "@tabler/icons-react";
import { api, client, queryClient, refresh, type Schemas } from "@/api/client";
import { useSession, useSpace } from "@/app/session";
import {
  confirm,
  counted,
  DialogForm,
  EmptyState,
  List,
  Loaded,
  openDialog,
  RelativeTime,
  Section,
  saveFile,
} from "@/ui";

type Plan = Schemas["ErasurePlan"];
type Receipt = Schemas["Receipt"];
type Request = Partial<Schemas["NewErasure"]>;

const ERASURES = "/api/spaces/{space_id}/erasures";
const WIDE = 860;

const showReceipt = (receipt: Receipt) => openDialog(`Receipt ${receipt.id}`, <Report plan={receipt} done />, WIDE);
const subject = ({ dataset, people, columns }: Plan) =>
  dataset ? `The dataset ${dataset}` : `${counted(people, "key")} in ${columns.join(", ")}`;

export function Erasure() {
  const { path } = useSpace();
  const unblock = ({ id, blocked }: Receipt) =>
    confirm({
      title: `Unblock ${counted(blocked, "key")}?`,
      message: "These people can then be loaded again.",
      action: "Unblock",
      onConfirm: () =>
        client
          .POST(`${ERASURES}/{receipt_id}/unblock`, { params: { path: { ...path, receipt_id: id } }, body: {} })
          .then(() => refresh(ERASURES)),
    });
  const save = (receipt: Receipt) =>
    saveFile(new Blob([JSON.stringify(receipt, null, 2)]), `erasure-receipt-${receipt.id}.json`);
  return (
    <Section
      description="Remove people, or a dataset's data, from everything that this space keeps."
      actions={
        <>
          <Button variant="default" onClick={() => openDialog("Erase a dataset's data", <RequestForm ofDataset />)}>
            Erase a dataset's data
          </Button>
          <Button onClick={() => openDialog("Erase people", <RequestForm ofDataset={false} />)}>Erase people</Button>
        </>
      }
    >
      <Loaded query={api.useQuery("get", ERASURES, { params: { path } })}>
        {(receipts) => (
          <List
            rows={receipts}
            name={({ id }) => `receipt ${id}`}
            empty={
              <EmptyState icon={IconEraser} title="Nothing has been erased">
                Each erasure first shows what would go, and leaves a receipt here.
              </EmptyState>
            }
            columns={[
              {
                title: "Receipt",
                cell: (receipt) => (
                  <Anchor component="button" onClick={() => showReceipt(receipt)}>
                    Receipt {receipt.id}
                  </Anchor>
                ),
              },
              { title: "When", cell: ({ time }) => <RelativeTime time={time} /> },
              { title: "By", cell: ({ by }) => by || "The command line" },
              { title: "What", cell: subject },
              { title: "Reference", cell: ({ reference }) => reference },
              { title: "Blocked keys", align: "right", cell: ({ blocked }) => blocked },
              { title: "Not reached", align: "right", cell: ({ left }) => left.length },
            ]}
            actions={(receipt) => [
              { label: "Download", onClick: () => save(receipt) },
              receipt.blocked > 0 && { label: "Unblock", danger: true, onClick: () => unblock(receipt) },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function RequestForm({ ofDataset }: { ofDataset: boolean }) {
  const params = { path: useSpace().path };
  const { data: tables = [] } = api.useQuery("get", "/api/spaces/{space_id}/queries/tables", { params });
  const mayReachAll = useSession().data?.user?.administrator && !ofDataset;
  const switches = { block: false, everywhere: false, only_excluded: false, keep_files: false };
  const form = useForm({ initialValues: { dataset: null, columns: [], keys: "", reference: "", ...switches } });
  const body: Request = { ...form.values, keys: form.values.keys.split("\n").filter((key) => key.trim()) };
  const datasets = tables.filter(({ kind }) => kind === "dataset");
  const offered = datasets.filter(({ name }) => !ofDataset || name === body.dataset).flatMap(({ columns }) => columns);
  const checkbox = (name: keyof typeof switches) => form.getInputProps(name, { type: "checkbox" });
  return (
    <DialogForm
      action="Show what would go"
      onSubmit={() => client.POST(`${ERASURES}/plan`, { params, body })}
      afterwards={({ data }) => data && openDialog("What would go", <Decision plan={data} body={body} />, WIDE)}
    >
      {ofDataset ? (
        <Select
          label="Dataset"
          required
          searchable
          data={datasets.map(({ name }) => name)}
          {...form.getInputProps("dataset")}
        />
      ) : (
        <Textarea
          label="Keys"
          description="One on each line."
          required
          rows={4}
          data-autofocus
          {...form.getInputProps("keys")}
        />
      )}
      <TagsInput
        label="Key columns"
        description={
          ofDataset
            ? "Rows with the same keys also go from review sets and duplicate stores."
            : "Every name that the key has in your tables."
        }
        withAsterisk={!ofDataset}
        data={[...new Set(offered.map(({ name }) => name))]}
        splitChars={[]}
        {...form.getInputProps("columns")}
      />
      <TextInput label="Reference" placeholder="Such as a ticket's number" {...form.getInputProps("reference")} />
      {ofDataset ? (
        <Checkbox label="Only what old batches hold of excluded columns" {...checkbox("only_excluded")} />
      ) : (
        <Checkbox label="Keep these keys from being loaded again" {...checkbox("block")} />
      )}
      {mayReachAll && <Checkbox label="Erase them in every space" {...checkbox("everywhere")} />}
      <Checkbox label="List failed drops and exports instead of deleting them" {...checkbox("keep_files")} />
    </DialogForm>
  );
}

function Decision({ plan, body }: { plan: Plan; body: Request }) {
  const params = { path: useSpace().path };
  async function erase() {
    const { data } = await client.POST(ERASURES, { params, body });
    // Rows that were fetched before must not be shown again.
    queryClient.removeQueries({ type: "inactive" });
    await refresh(ERASURES);
    return data;
  }
  return (
    <DialogForm
      action="Erase for good"
      danger
      onSubmit={erase}
      afterwards={(receipt) => receipt && showReceipt(receipt)}
    >
      <Report plan={plan} done={false} />
    </DialogForm>
  );
}

function Report({ plan, done }: { plan: Plan; done: boolean }) {
  const kind = { title: "Kind", width: 130, cell: ({ kind }: { kind: string }) => <Text c="dimmed">{kind}</Text> };
  const name = ({ kind, name }: { kind: string; name: string }) => `${kind} ${name}`;
  return (
    <Stack>
      <Section title={done ? "Erased" : "To be erased"} description={subject(plan)}>
        <List
          rows={plan.removed}
          name={name}
          empty={<Text p="sm">Nothing was found.</Text>}
          columns={[
            kind,
            { title: "Place", width: "40%", cell: ({ name }) => name },
            {
              title: "How much",
              cell: ({ counts }) =>
                Object.entries(counts)
                  .map(([what, count]) => `${what}: ${count.toLocaleString("en")}`)
                  .join(", "),
            },
          ]}
        />
      </Section>
      {plan.left.length > 0 && (
        <Section title="Not reached">
          <List
            rows={plan.left}
            name={name}
            columns={[
              kind,
              { title: "Place", width: "40%", cell: ({ name }) => name },
              { title: "What to do", cell: ({ advice }) => advice },
            ]}
          />
        </Section>
      )}
    </Stack>
  );
}
