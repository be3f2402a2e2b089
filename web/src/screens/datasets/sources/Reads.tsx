import { Button, Code, Stack, Text } from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, duration, notify, notifyError, RelativeTime } from "@/ui";
import { refreshDatasets } from "../shared";

export function Reads({ source, zone }: { source: Schemas["DatasetSource"]; zone?: Schemas["DropzoneState"] }) {
  const { origin, refreshed_at, refresh_seconds, refresh_error } = source;
  if (!origin) {
    return (
      zone && (
        <Text>
          Files dropped in <Code>{zone.folder}</Code>
          {zone.waiting > 0 && ` · ${counted(zone.waiting, "file")} waiting`}
        </Text>
      )
    );
  }
  const what = origin.file ?? origin.table ?? origin.topic;
  return (
    <Stack gap={2}>
      <Text>
        {what ? <Code>{what}</Code> : "A query"} on {origin.system}
        {origin.watermark && `, by new values of ${origin.watermark}`}
      </Text>
      <Text size="xs" c="dimmed" component="div">
        {refreshed_at ? (
          <>
            Last asked <RelativeTime time={refreshed_at} />
          </>
        ) : (
          "Not refreshed yet"
        )}
        {refresh_seconds && ` · again after every ${duration(refresh_seconds)}`}
      </Text>
      {refresh_error && <Text c="red">{refresh_error}</Text>}
    </Stack>
  );
}

export function RefreshButton({ dataset, source }: { dataset: string; source: string }) {
  const params = { path: { ...useSpace().path, name: dataset, source } };
  const refresh = api.useMutation("post", "/api/spaces/{space_id}/datasets/{name}/sources/{source}/refresh", {
    onSuccess: (outcome) => notify(told(outcome)),
    onError: notifyError,
    onSettled: refreshDatasets,
  });
  return (
    <Button
      variant="default"
      size="xs"
      aria-label={`Refresh ${source}`}
      loading={refresh.isPending}
      onClick={() => refresh.mutate({ params, body: {} })}
    >
      Refresh
    </Button>
  );
}

export function told({ rows, notes, change }: Schemas["Refreshed"]): string {
  if (change) return "Nothing was added, since the columns have changed. Decide about that, and refresh again.";
  return [...(rows === null ? [] : [`Loaded ${counted(rows, "row")}.`]), ...notes].join(" ");
}
