import { ActionIcon, Button, Group, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { counted, DialogForm, number, openDialog } from "@/ui";
import { endOf, SET, UntilField } from "../shared";
import {
  actionsIn,
  appliesTo,
  errorsOf,
  type Filter,
  narrowed,
  type Row,
  type RowAction,
  type Selection,
  selectionOf,
} from "./model";
import classes from "./Rows.module.css";
import { type Desk, useDesk } from "./useDesk";

async function act(desk: Desk, body: Schemas["ReviewAct"]) {
  await desk.inTurn(() => client.POST(`${SET}/actions`, { params: desk.params, body }));
  desk.reload();
}

function Question({ desk, action, selection }: { desk: Desk; action: RowAction; selection: Selection }) {
  const [reason, setReason] = useState("");
  const [day, setDay] = useState("");
  const where: Filter = selection.where ?? { ids: selection.rows };
  const approving = action.name === "approve";
  const mayFail = approving && where.problems !== false && !where.deleted;
  const { params } = desk;
  const all = api.useQuery("post", `${SET}/count`, { params, body: where }, { gcTime: 0 }).data;
  const body = { ...where, problems: true, deleted: false };
  const faulty = api.useQuery("post", `${SET}/count`, { params, body }, { enabled: mayFail, gcTime: 0 }).data ?? 0;
  return (
    <DialogForm
      action={action.label}
      onSubmit={() =>
        act(desk, { action: action.name, selection, reason, accept_until: day ? endOf(day) : null }).catch((error) => {
          if (error.message.includes("since you looked")) desk.reload();
          throw error;
        })
      }
    >
      <Text>
        {all === undefined ? "Counting…" : `This applies to ${counted(all, "row")}.`}
        {mayFail && faulty > 0 && ` There are errors in ${number(faulty)}, so a reason is needed.`}
      </Text>
      <TextInput
        label="Reason"
        description="It is kept in the rows' history."
        data-autofocus
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      {mayFail && faulty > 0 && <UntilField label="Also accept as exceptions until" value={day} onChange={setDay} />}
    </DialogForm>
  );
}

function ask(desk: Desk, action: RowAction, selection: Selection) {
  openDialog(action.label, <Question desk={desk} action={action} selection={selection} />);
}

/** Once the edits that are on their way have arrived, since they may have fixed the errors. */
async function actOn(desk: Desk, action: RowAction, rows: Row[]) {
  const now = await desk.inTurn(async () =>
    rows.map((row) => desk.grid.current?.getRowNode(String(row.id))?.data ?? row),
  );
  if (action.name === "approve" && now.some((row) => errorsOf(row).length)) ask(desk, action, selectionOf(rows));
  else await act(desk, { action: action.name, selection: selectionOf(rows) }).catch(desk.fail);
}

export function RowActions({ data: row }: { data?: Row }) {
  const desk = useDesk();
  if (!row) return null;
  return (
    <Group gap={2} h="100%" wrap="nowrap">
      {actionsIn(desk.set)
        .filter((action) => appliesTo(action, row))
        .map((action) => (
          <ActionIcon
            key={action.name}
            size="sm"
            color={action.name === "approve" ? "brand" : "gray"}
            title={action.label}
            aria-label={`${action.label} row ${row.id}`}
            onClick={() => actOn(desk, action, [row])}
          >
            <action.icon size={16} />
          </ActionIcon>
        ))}
    </Group>
  );
}

export function SelectionBar() {
  const desk = useDesk();
  const { set, ticked, setTicked, listing, filter } = desk;
  const total = listing?.total === undefined ? "" : counted(listing.total, "row");

  function button(action: RowAction) {
    const rows = ticked === "all" ? [] : ticked.filter((row) => appliesTo(action, row));
    const where = ticked === "all" ? narrowed(action, filter) : undefined;
    const possible =
      where?.statuses?.some((status) => set.counts[status]) && (!where.deleted || set.counts.deleted > 0);
    if (!possible && !rows.length) return null;
    return (
      <Button
        key={action.name}
        size="compact-sm"
        variant={action.name === "approve" ? "filled" : "default"}
        leftSection={<action.icon size={15} />}
        onClick={() => (where ? ask(desk, action, { where, as_of: listing?.asOf ?? 0 }) : actOn(desk, action, rows))}
      >
        {action.label}
        {!where && rows.length < ticked.length && ` (${number(rows.length)})`}
      </Button>
    );
  }

  return (
    <div className={classes.bar} role="toolbar" aria-label="Selection" data-active={ticked.length > 0 || undefined}>
      <Text role="status" c={ticked.length ? undefined : "dimmed"} mr={4}>
        {ticked === "all"
          ? `All ${total || "rows"} selected`
          : ticked.length
            ? `${number(ticked.length)} selected`
            : total}
      </Text>
      {actionsIn(set).map(button)}
      {ticked.length > 0 ? (
        <Button size="compact-sm" variant="subtle" color="gray" onClick={() => setTicked([])}>
          Clear
        </Button>
      ) : (
        actionsIn(set).length > 0 && (
          <Text size="xs" c="dimmed" ml="auto">
            Click a cell and type, or paste cells from a spreadsheet.
          </Text>
        )
      )}
    </div>
  );
}
