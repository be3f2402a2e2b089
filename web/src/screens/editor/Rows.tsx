import { Box, Loader, Menu, Tabs, Text } from "@mantine/core";
import { IconZoomIn } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { type Cell, Grid, PreviewGrid, type Table, usePreview } from "@/grid";
import { counted, number, Prose } from "@/ui";
import classes from "./Editor.module.css";
import { type Group, GroupRows } from "./GroupRows";
import { kindOf, referenceTo } from "./graph";
import { useEditor } from "./useEditor";

/** The rows at the selected port. */
export function Rows() {
  const { step, port, links, overview, problemsOf } = useEditor();
  if (step === undefined) {
    return (
      <section className={classes.rows} aria-label="Rows">
        <Text c="dimmed" m="auto">
          Select a step to see its rows.
        </Text>
      </section>
    );
  }
  // What a step is given helps to fill it in, and is all that there is to see of an action.
  const input = links.find(({ to }) => to === step)?.from;
  const given = !port || (!overview.steps.get(step)?.ports[port] && problemsOf(step).length > 0);
  const reference = given && input ? referenceTo(input) : port && referenceTo({ step, port });
  const note = given && input ? (port ? "going in, while the step has a problem" : "going in") : "";
  return <PortRows step={step} reference={reference} note={note} />;
}

function PortRows({ step, reference, note }: { step: string; reference: string | undefined; note: string }) {
  const { asked, ports, port, show, overview, flow, kinds } = useEditor();
  const preview = usePreview(reference ? { ...asked, port: reference } : null, 120);
  const { problems, stale, counting, firstRowsOnly } = preview;
  // While a formula is half typed, the last rows stay rather than flicker away.
  const last = useRef<{ step: string; table: Table }>(null);
  if (preview.table && !stale) last.current = { step, table: preview.table };
  const kept = !preview.table && reference && last.current?.step === step ? last.current.table : undefined;
  const table = preview.table ?? kept;
  const [group, setGroup] = useState<Group>();
  const open = ({ row }: Cell) => setGroup(row.group);
  const cellMenu = (cell: Cell) =>
    cell.row.group && (
      <Menu.Item leftSection={<IconZoomIn size={15} />} onClick={() => open(cell)}>
        Show the rows of this group
      </Menu.Item>
    );
  const about = (name: string) => kindOf(flow, kinds, step)?.ports.find((one) => one.name === name)?.description;
  return (
    <section className={classes.rows} aria-label="Rows">
      <div className={classes.bar}>
        <Text fw={600} truncate flex="none" maw={160}>
          {step}
        </Text>
        {ports.length > 1 && (
          <Tabs
            className={classes.ports}
            variant="pills"
            value={port}
            onChange={(one) => one && show({ step, port: one })}
          >
            <Tabs.List aria-label="Ports">
              {ports.map((name) => {
                const rows = overview.countsAreStale ? undefined : overview.counted.get(step)?.rows[name];
                return (
                  <Tabs.Tab key={name} value={name} aria-label={name} title={about(name)?.replaceAll("`", "")}>
                    {name} {rows !== undefined && <small>{number(rows)}</small>}
                  </Tabs.Tab>
                );
              })}
            </Tabs.List>
          </Tabs>
        )}
        <Text c="dimmed" size="xs" ml="auto" flex="none" role="status">
          {stale
            ? "Updating"
            : counting
              ? "Counting"
              : kept
                ? "Out of date"
                : table?.count != null && `${counted(table.count, "row")} ${note}`}
        </Text>
        {(stale || counting) && <Loader size={12} />}
      </div>
      {firstRowsOnly && (
        <Box className={classes.notice}>
          {`This preview uses only the first ${counted(firstRowsOnly, "row")} of the database's table. A run reads them all.`}
        </Box>
      )}
      {kept && problems[0] && (
        <Box className={classes.notice}>
          <Prose>{`${problems[0].message} ${problems[0].hint ?? ""}`}</Prose>
        </Box>
      )}
      {table ? (
        <Grid table={table} stale={stale || Boolean(kept)} onOpen={open} cellMenu={cellMenu} />
      ) : reference ? (
        <PreviewGrid preview={preview} />
      ) : (
        <Text c="dimmed" m="auto">
          Connect a step to this one to see the rows that it gets.
        </Text>
      )}
      {group && <GroupRows group={group} onClose={() => setGroup(undefined)} />}
    </section>
  );
}
