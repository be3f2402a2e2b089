import { ActionIcon, Menu, Paper, Table } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import type { Key, ReactNode } from "react";

export interface ListColumn<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  width?: number | string;
  align?: "right";
}

export interface Action {
  label: string;
  onClick: () => void;
  danger?: boolean;
}

/** An action that does not apply may be `false`. */
export function ActionMenu({ label, actions }: { label: string; actions: (Action | false)[] }) {
  const offered = actions.filter((action) => action !== false);
  if (!offered.length) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon aria-label={label} display="block">
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown miw={160}>
        {offered.map((action) => (
          <Menu.Item key={action.label} color={action.danger ? "red" : undefined} onClick={action.onClick}>
            {action.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

interface Props<Row> {
  rows: readonly Row[];
  /** Tells the row from the others, also to a screen reader. */
  name: (row: Row) => Key;
  columns: ListColumn<Row>[];
  actions?: (row: Row) => (Action | false)[];
  empty?: ReactNode;
}

/** A table of things, such as datasets or users, each with a menu. */
export function List<Row>({ rows, name, columns, actions, empty }: Props<Row>) {
  return (
    <Paper bd="1px solid var(--sw-line)" style={{ overflowX: "auto", overflowWrap: "anywhere" }}>
      {rows.length === 0 && empty ? (
        empty
      ) : (
        <Table highlightOnHover highlightOnHoverColor="var(--sw-sunken)">
          <Table.Thead bg="var(--sw-sunken)">
            <Table.Tr>
              {columns.map(({ title, width, align }) => (
                <Table.Th key={title} w={width} ta={align}>
                  {title}
                </Table.Th>
              ))}
              {actions && <Table.Th w={48} aria-label="Actions" />}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {rows.map((row) => (
              <Table.Tr key={name(row)}>
                {columns.map(({ title, cell, align }) => (
                  <Table.Td key={title} ta={align}>
                    {cell(row)}
                  </Table.Td>
                ))}
                {actions && (
                  <Table.Td py={0}>
                    <ActionMenu label={`Actions for ${name(row)}`} actions={actions(row)} />
                  </Table.Td>
                )}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
    </Paper>
  );
}
