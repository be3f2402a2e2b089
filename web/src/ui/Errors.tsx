import { Alert, type AlertProps, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconAlertCircle } from "@tabler/icons-react";
import { type Problem, problemsOf } from "@/api/errors";
import { Prose } from "./Prose";

function place({ workflow, data }: Problem): string {
  const parts = [workflow?.step && `Step ${workflow.step}`, data?.file, data?.line && `line ${data.line}`];
  return parts.filter(Boolean).join(", ");
}

function Problems({ error }: { error: unknown }) {
  return (
    <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
      {problemsOf(error).map((problem, index) => (
        <div key={index}>
          {place(problem) && (
            <Text size="xs" opacity={0.75}>
              {place(problem)}
            </Text>
          )}
          <Text fw={500}>
            <Prose>{problem.message}</Prose>
          </Text>
          {problem.hint && (
            <Text>
              <Prose>{problem.hint}</Prose>
            </Text>
          )}
        </div>
      ))}
    </Stack>
  );
}

/** Shows a failed request, an `{errors: [...]}` or a list of problems; nothing if there is none. */
export function Errors({ error, ...alert }: { error: unknown } & AlertProps) {
  if (!problemsOf(error).length) return null;
  return (
    <Alert color="red" p="sm" icon={<IconAlertCircle size={18} />} {...alert}>
      <Problems error={error} />
    </Alert>
  );
}

/** For an action that has no place of its own to show why it failed. */
export function notifyError(error: unknown): void {
  notifications.show({ color: "red", message: <Problems error={error} />, autoClose: 10_000, withBorder: true });
}

export function notify(message: string): void {
  notifications.show({ message, withBorder: true });
}
