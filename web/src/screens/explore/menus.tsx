import { Menu, TextInput } from "@mantine/core";
import {
  type Icon,
  IconChartBar,
  IconFilter,
  IconFilterMinus,
  IconMathEqualGreater,
  IconMathEqualLower,
  IconSearch,
  IconSortAscending,
  IconSortDescending,
  IconStack2,
  IconZoomIn,
} from "@tabler/icons-react";
import { useState } from "react";
import { type Cell, type Column, isNumeric, kindOf } from "@/grid";
import { DialogForm, openDialog } from "@/ui";
import type { Action } from "./actions";
import { compares, contains, isValue } from "./tests";

type OnAction = (action: Action) => void;

function item(Picture: Icon, label: string, onClick: () => void) {
  return (
    <Menu.Item leftSection={<Picture size={15} />} onClick={onClick}>
      {label}
    </Menu.Item>
  );
}

function SearchDialog({ column, onAction }: { column: Column; onAction: OnAction }) {
  const [text, setText] = useState("");
  return (
    <DialogForm
      action="Keep these rows"
      onSubmit={async () => onAction({ kind: "keep", test: contains(column, text) })}
    >
      <TextInput
        label="Text that it contains"
        description="Capitals count."
        value={text}
        onChange={({ target }) => setText(target.value)}
        required
        data-autofocus
      />
    </DialogForm>
  );
}

interface ColumnProps {
  column: Column;
  onAction: OnAction;
  onProfile: (column: string) => void;
}

export function ColumnItems({ column, onAction, onProfile }: ColumnProps) {
  const { name } = column;
  const search = () => openDialog(`Search ${name}`, <SearchDialog column={column} onAction={onAction} />);
  return (
    <>
      {item(IconSortAscending, "Sort ascending", () => onAction({ kind: "sort", column: name, descending: false }))}
      {item(IconSortDescending, "Sort descending", () => onAction({ kind: "sort", column: name, descending: true }))}
      {item(IconSearch, "Search this column…", search)}
      {item(IconStack2, "Group by this column", () => onAction({ kind: "group", by: [name], aggregates: [] }))}
      {item(IconChartBar, "Profile this column", () => onProfile(name))}
    </>
  );
}

interface CellProps extends Omit<ColumnProps, "column"> {
  cell: Cell;
  drill: Action | undefined;
}

export function PickItems({ cell: { column, value, cut }, onAction }: Pick<CellProps, "cell" | "onAction">) {
  if (cut) return <Menu.Label>This value is too long to pick rows by</Menu.Label>;
  const test = isValue(column, value);
  return (
    <>
      <Menu.Label>{`${column.name} ${test.says}`}</Menu.Label>
      {item(IconFilter, "Keep these rows", () => onAction({ kind: "keep", test }))}
      {item(IconFilterMinus, "Remove these rows", () => onAction({ kind: "remove", test }))}
    </>
  );
}

export function CellItems({ cell, drill, onAction, onProfile }: CellProps) {
  const { column, value } = cell;
  const ordered = value !== null && (isNumeric(column) || /date|time/.test(kindOf(column)));
  const from = (operator: "<=" | ">=") => () =>
    onAction({ kind: "keep", test: compares(column, operator, value ?? "") });
  return (
    <>
      {drill && item(IconZoomIn, "Show the rows of this group", () => onAction(drill))}
      {drill && <Menu.Divider />}
      <PickItems cell={cell} onAction={onAction} />
      {ordered && item(IconMathEqualGreater, "Keep this and greater", from(">="))}
      {ordered && item(IconMathEqualLower, "Keep this and less", from("<="))}
      <Menu.Divider />
      <ColumnItems column={column} onAction={onAction} onProfile={onProfile} />
      <Menu.Divider />
    </>
  );
}
