import { Button, Loader, NativeSelect, PasswordInput, Progress, Stack, Text } from "@mantine/core";
import { useEffect, useEffectEvent, useState } from "react";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { Errors, fileSize } from "@/ui";
import { useKeyNames } from "../shared";
import classes from "./Load.module.css";
import { send } from "./send";
import { type Offered, stem, type Table, tablesOf, type Unlocking } from "./table";

interface Props {
  file: Offered;
  dataset?: string;
  onTables: (tables: Table[]) => void;
}

/** Sends a file, asks for its password if it needs one, and hands on its tables. The upload lasts as long as this. */
export function Arrival({ file, dataset, onTables }: Props) {
  const { path } = useSpace();
  const size = file instanceof File ? file.size : 0;
  const [sent, setSent] = useState(0);
  const [upload, setUpload] = useState("");
  const [state, setState] = useState<"sending" | "opening" | "locked" | "failed" | "open">(
    size ? "sending" : "opening",
  );
  const [error, setError] = useState<unknown>();

  async function open(upload_id: string, unlocking: Unlocking) {
    const { data } = await client.POST("/api/spaces/{space_id}/uploads/{upload_id}/tables", {
      params: { path: { ...path, upload_id } },
      body: { password: unlocking.password, settings: { key: unlocking.key }, dataset: dataset ?? stem(file.name) },
    });
    setError(undefined);
    setState(data?.locked ? "locked" : "open");
    if (data) onTables(tablesOf(file, upload_id, data.tables, unlocking, dataset));
  }

  async function arrive(signal: AbortSignal) {
    if (!(file instanceof File)) {
      const params = { path, query: { name: file.name } };
      return (await client.POST("/api/spaces/{space_id}/file/upload", { params })).data as Schemas["Uploaded"];
    }
    const { data } = await client.GET("/api/spaces/{space_id}/uploads/limits", { params: { path }, signal });
    if (data && file.size > data.most_bytes) {
      throw new Error(`The file is larger than the limit of ${data.most_bytes / 2 ** 30} GB.`);
    }
    return send(path.space_id, file, signal, setSent);
  }

  const begin = useEffectEvent(async (signal: AbortSignal) => {
    const { id } = await arrive(signal);
    const params = { path: { ...path, upload_id: id } };
    // If this fails, the server forgets the upload after a day.
    signal.onabort = () => client.DELETE("/api/spaces/{space_id}/uploads/{upload_id}", { params }).catch(() => {});
    setUpload(id);
    setState("opening");
    await open(id, { password: null, key: null });
  });
  useEffect(() => {
    const leaving = new AbortController();
    begin(leaving.signal).catch((failure) => {
      if (leaving.signal.aborted) return;
      setError(failure);
      setState("failed");
    });
    return () => leaving.abort();
  }, []);

  if (state === "open") return null;
  return (
    <Stack gap={6} className={classes.arrival}>
      <Text fw={500} truncate>
        {file.name}
      </Text>
      {state === "sending" && <Progress size="sm" value={(100 * sent) / size} aria-label="Sent" />}
      {state === "sending" && <Text c="dimmed" size="xs">{`${fileSize(sent)} of ${fileSize(size)}`}</Text>}
      {state === "opening" && <Loader size="xs" />}
      {state === "locked" && <Unlock onUnlock={(unlocking) => open(upload, unlocking).catch(setError)} />}
      <Errors error={error} icon={null} />
    </Stack>
  );
}

function Unlock({ onUnlock }: { onUnlock: (unlocking: Unlocking) => Promise<void> }) {
  const keys = useKeyNames();
  const [password, setPassword] = useState("");
  const [key, setKey] = useState("");
  const [busy, setBusy] = useState(false);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        setBusy(true);
        onUnlock({ password: password || null, key: key || null }).finally(() => setBusy(false));
      }}
    >
      <Stack gap="xs">
        <Text c="dimmed">This file is encrypted.</Text>
        <PasswordInput
          label="Password"
          autoComplete="off"
          autoFocus
          value={password}
          onChange={({ target }) => setPassword(target.value)}
        />
        {keys.length > 0 && (
          <NativeSelect
            label="Or a key"
            data={["", ...keys]}
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        )}
        <Button type="submit" disabled={!password && !key} loading={busy}>
          Unlock
        </Button>
      </Stack>
    </form>
  );
}
