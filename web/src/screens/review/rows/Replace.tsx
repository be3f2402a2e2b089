import { Checkbox, Group, NativeSelect, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client, type Schemas } from "@/api/client";
import { Value } from "@/grid/Value";
import { counted, DialogForm, Errors, notify, openDialog } from "@/ui";
import { SET } from "../shared";
import { Verdict } from "./CellEditor";
import { type Edited, errorsOf, selectionOf, shownColumns } from "./model";
import classes from "./Rows.module.css";
import type { Desk } from "./useDesk";

type Replacement = Required<Schemas["ReviewReplacement"]>;
const SHOWN = 8;

function Replace({ desk }: { desk: Desk }) {
  const { set, params, ticked, focused, filter, listing, grid } = desk;
  const columns = shownColumns(set).filter(({ editable }) => editable);
  const [how, setHow] = useState<Replacement>(() => {
    const current = grid.current?.getFocusedCell()?.column.getColDef().context?.code;
    const column = (columns.find(({ code }) => code === current) ?? columns[0])?.code ?? "";
    const find = column === current ? (focused?.cells[column] ?? "") : "";
    return { column, find, replace: "", whole_cell: !!find, match_case: false };
  });
  const [settled] = useDebouncedValue(how, 250);
  const some = ticked !== "all" && ticked.length > 0;
  const selection = some ? selectionOf(ticked) : { where: filter, as_of: listing?.asOf };
  const send = async (replacement: Replacement, preview: boolean) =>
    (await client.POST(`${SET}/replacements`, { params, body: { selection, replacement, preview } })).data as Edited;
  const preview = useQuery({
    queryKey: ["replace", settled],
    queryFn: () => send(settled, true),
    gcTime: 0,
    enabled: !!(settled.replace || settled.find),
  });
  const change = (to: Partial<Replacement>) => setHow({ ...how, ...to });

  async function replace() {
    const done = await desk.inTurn(() => send(how, false));
    desk.show(done);
    notify(`Replaced in ${counted(done.count, "row")}.`);
  }

  return (
    <DialogForm action="Replace" onSubmit={replace}>
      <Group grow gap="xs">
        <NativeSelect
          label="In column"
          data={columns.map(({ code, name }) => ({ value: code, label: name }))}
          value={how.column}
          onChange={(event) => change({ column: event.target.value })}
        />
        <TextInput
          label="Find"
          placeholder="Empty cells"
          value={how.find}
          onChange={(event) => change({ find: event.target.value })}
        />
        <TextInput
          label="Replace with"
          data-autofocus
          value={how.replace}
          onChange={(event) => change({ replace: event.target.value })}
        />
      </Group>
      <Group>
        <Checkbox
          label="Whole cell"
          checked={how.whole_cell}
          onChange={(event) => change({ whole_cell: event.target.checked })}
        />
        <Checkbox
          label="Match case"
          checked={how.match_case}
          onChange={(event) => change({ match_case: event.target.checked })}
        />
      </Group>
      <Errors error={preview.error} />
      <Text c="dimmed" role="status" mih={20}>
        {preview.data &&
          `${counted(preview.data.count, "row")} will change, among the ${some ? "selected" : "matching"} ones that can be edited.`}
      </Text>
      {!!preview.data?.count && (
        <Table verticalSpacing={3} layout="fixed" className={classes.entry}>
          <Table.Tbody>
            {preview.data.rows.slice(0, SHOWN).map((row, at) => (
              <Table.Tr key={row.id}>
                <Table.Td c="dimmed" w={90}>
                  Row {row.id}
                </Table.Td>
                <Table.Td>
                  <Value value={preview.data.before[at]?.[settled.column] ?? null} /> →{" "}
                  <Value value={row.cells[settled.column] ?? null} />
                </Table.Td>
                <Table.Td>
                  <Verdict good={!errorsOf(row).length}>{errorsOf(row)[0]?.message ?? "No errors"}</Verdict>
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
    </DialogForm>
  );
}

export function openReplace(desk: Desk) {
  openDialog("Replace in many rows", <Replace desk={desk} />, "lg");
}
