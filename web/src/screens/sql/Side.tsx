import { Group, Tabs, Text, UnstyledButton } from "@mantine/core";
import { IconEye, IconTable } from "@tabler/icons-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, Loaded, RelativeTime, StatusBadge, TypeChip } from "@/ui";
import classes from "./Sql.module.css";

interface Props {
  tables: Schemas["QueryTable"][];
  current: number | undefined;
  onTable: (table: Schemas["QueryTable"]) => void;
  onPast: (query: Schemas["PastQuery"]) => void;
}

function Hint({ children }: { children: string }) {
  return (
    <Text c="dimmed" p={8}>
      {children}
    </Text>
  );
}

export function Side({ tables, current, onTable, onPast }: Props) {
  const { path } = useSpace();
  const history = api.useQuery("get", "/api/spaces/{space_id}/queries", { params: { path } });
  const [open, setOpen] = useState<Schemas["QueryTable"]>();
  return (
    <Tabs defaultValue="tables" className={classes.side}>
      <Tabs.List grow>
        <Tabs.Tab value="tables">Tables</Tabs.Tab>
        <Tabs.Tab value="history">History</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value="tables" className={classes.list}>
        {tables.map((table) => (
          <div key={`${table.kind} ${table.name}`}>
            <UnstyledButton
              className={classes.entry}
              title="Write a first query"
              onClick={() => {
                setOpen(table);
                onTable(table);
              }}
            >
              <Group gap={8} wrap="nowrap">
                {table.kind === "view" ? <IconEye size={15} /> : <IconTable size={15} />}
                <Text truncate fw={500}>
                  {table.name}
                </Text>
              </Group>
            </UnstyledButton>
            {(table.name === open?.name || tables.length < 4) &&
              table.columns.map(({ name, type }) => (
                <Group key={name} justify="space-between" wrap="nowrap" pl={31} pr={8} py={2}>
                  <Text truncate>{name}</Text>
                  <TypeChip type={type} />
                </Group>
              ))}
          </div>
        ))}
        {!tables.length && <Hint>Load a dataset, and it is a table here.</Hint>}
      </Tabs.Panel>
      <Tabs.Panel value="history" className={classes.list}>
        <Loaded query={history}>
          {(queries) => (
            <>
              {queries.map((past) => (
                <UnstyledButton
                  key={past.id}
                  className={classes.entry}
                  aria-current={past.id === current}
                  onClick={() => onPast(past)}
                >
                  <Text ff="monospace" size="xs" lineClamp={3} style={{ overflowWrap: "anywhere" }}>
                    {past.query}
                  </Text>
                  <Group justify="space-between" fz="xs" c="dimmed" mt={2}>
                    <RelativeTime time={past.started_at} />
                    {past.status === "done" ? counted(past.rows ?? 0, "row") : <StatusBadge status={past.status} />}
                  </Group>
                </UnstyledButton>
              ))}
              {!queries.length && <Hint>The queries that you run are kept here.</Hint>}
            </>
          )}
        </Loaded>
      </Tabs.Panel>
    </Tabs>
  );
}
