import { Group, Paper, Stack, Text, Textarea, UnstyledButton } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconAlertCircle, IconCircleCheck } from "@tabler/icons-react";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { type CustomCellEditorProps, useGridCellEditor } from "ag-grid-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { api } from "@/api/client";
import { ApiError, problemsOf } from "@/api/errors";
import { type Column, SET } from "../shared";
import { errorsOf, type Row } from "./model";
import classes from "./Rows.module.css";
import { useDesk } from "./useDesk";

export function Verdict({ good, children }: { good?: boolean; children: ReactNode }) {
  const Picture = good ? IconCircleCheck : IconAlertCircle;
  return (
    <Group gap={6} wrap="nowrap" align="start" className={good ? classes.good : classes.bad}>
      <Picture size={15} style={{ marginTop: 2 }} />
      <Text c="inherit">{children}</Text>
    </Group>
  );
}

/** Enter saves, and stays open if the value is refused. Leaving the cell saves too; Escape does not. */
export function CellEditor({
  data,
  colDef,
  eventKey,
  initialValue,
  onValueChange,
  stopEditing,
}: CustomCellEditorProps<Row>) {
  const desk = useDesk();
  const column: Column = colDef.context;
  const [row] = useState(data);
  const [text, setText] = useState<string>(
    desk.early.current || (eventKey === "Backspace" ? "" : (initialValue ?? "")),
  );
  const [typed] = useDebouncedValue(text, 150);
  const field = useRef<HTMLTextAreaElement>(null);
  const sent = useRef(false);
  const edit = (value: string) => ({ row, cells: { [column.code]: value } });
  const changed = text !== (initialValue ?? "");

  useGridCellEditor({ isCancelAfterEnd: () => sent.current || !changed });
  // The grid hands this to `onCellEditRequest`.
  useEffect(() => onValueChange(edit(text)), [text]);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.setSelectionRange(changed ? text.length : 0, text.length);
  }, []);

  const check = useQuery({
    queryKey: ["check", row.id, row.version, column.code, typed],
    queryFn: () => desk.check(edit(typed)),
    enabled: typed !== (initialValue ?? ""),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const query = { column: column.code, search: typed === initialValue ? "" : typed };
  const lookup = api.useQuery(
    "get",
    `${SET}/choices`,
    { params: { ...desk.params, query } },
    { enabled: !!column.lookup, placeholderData: keepPreviousData },
  );
  const choices = column.type === "boolean" ? ["true", "false"] : (lookup.data ?? []);
  const save = useMutation({
    async mutationFn(value: string) {
      sent.current = true;
      if (value !== (initialValue ?? "")) await desk.save([edit(value)]);
      if (field.current) stopEditing();
    },
    onError(error) {
      sent.current = false;
      if (!field.current || (error instanceof ApiError && error.status === 409)) desk.fail(error);
    },
  });

  const refusals = problemsOf(save.error ?? (changed && check.error));
  const errors = errorsOf((changed && check.data?.rows[0]) || row).filter(({ columns }) =>
    columns.includes(column.code),
  );
  return (
    <Paper shadow="md" withBorder p={6} w={320} className={classes.editor}>
      <Textarea
        ref={field}
        aria-label={column.name}
        autosize
        maxRows={8}
        value={text}
        error={refusals.length > 0}
        onChange={(event) => {
          setText(event.target.value);
          save.reset();
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (!save.isPending) save.mutate(text);
        }}
      />
      <Stack gap={2} mt={6} role="status" aria-label="Check">
        {refusals.map(({ message, hint }) => (
          <Verdict key={message}>
            {message} {hint}
          </Verdict>
        ))}
        {!refusals.length && errors.map(({ rule, message }) => <Verdict key={rule + message}>{message}</Verdict>)}
        {!refusals.length && !errors.length && changed && check.data && <Verdict good>No errors in this cell.</Verdict>}
      </Stack>
      {choices.length > 0 && (
        <div className={classes.choices}>
          {choices.map((choice) => (
            <UnstyledButton key={choice} onClick={() => save.mutate(choice)}>
              {choice}
            </UnstyledButton>
          ))}
        </div>
      )}
    </Paper>
  );
}
