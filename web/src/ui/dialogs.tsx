import { Button, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Errors } from "./Errors";

export function openDialog(title: string, children: ReactNode, size: string | number = "md"): void {
  modals.open({ title, children, size });
}

interface FormProps<Result = unknown> {
  action: string;
  danger?: boolean;
  /** The action has the focus at first, so that Enter takes it. */
  ready?: boolean;
  /** The dialog closes when this succeeds, and shows why if it fails. */
  onSubmit: () => Promise<Result>;
  /** Once it has closed. */
  afterwards?: (result: Result) => void;
  children: ReactNode;
}

/** The content of `openDialog`: fields, then Cancel and the action. */
export function DialogForm<Result>({ action, danger, ready, onSubmit, afterwards, children }: FormProps<Result>) {
  const submit = useMutation({ mutationFn: onSubmit });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate(undefined, {
          onSuccess: (result) => {
            modals.closeAll();
            afterwards?.(result);
          },
        });
      }}
    >
      <Stack gap="sm">
        {children}
        <Errors error={submit.error} />
        <Group justify="end" gap="xs" mt="xs">
          <Button variant="default" onClick={() => modals.closeAll()}>
            Cancel
          </Button>
          <Button
            type="submit"
            data-autofocus={ready || undefined}
            color={danger ? "red" : undefined}
            loading={submit.isPending}
          >
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

interface Question extends Omit<FormProps, "onSubmit" | "children"> {
  title: string;
  /** What will be lost. */
  message: ReactNode;
  onConfirm: () => Promise<unknown>;
}

export function confirm({ title, message, action, danger = true, onConfirm }: Question): void {
  openDialog(
    title,
    <DialogForm action={action} danger={danger} onSubmit={onConfirm}>
      <Text>{message}</Text>
    </DialogForm>,
  );
}
