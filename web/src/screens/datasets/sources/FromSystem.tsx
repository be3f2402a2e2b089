import { Accordion, Button, Checkbox, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { SYSTEMS } from "@/screens/systems/shared";
import { DialogForm, notify, openDialog } from "@/ui";
import type { Parse } from "../ParseFields";
import { datasetPage, refreshDatasets } from "../shared";
import { FileFields } from "./FileFields";
import { type Origin, OriginFields } from "./OriginFields";
import { told } from "./Reads";

/** It shows only to those who are granted a system. */
export function FromSystemButton() {
  const systems = api.useQuery("get", SYSTEMS, { params: { path: useSpace().path } });
  if (!systems.data?.length) return null;
  const open = () => openDialog("Load from an external system", <FromSystem />, "lg");
  return (
    <Button variant="default" onClick={open}>
      Load from a system
    </Button>
  );
}

function FromSystem() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const [origin, setOrigin] = useState<Origin | null>(null);
  const [seconds, setSeconds] = useState<number | null>(null);
  const [settings, setSettings] = useState<Parse>({});
  const [typedName, setName] = useState<string>();
  const [chosenSingle, setSingle] = useState<boolean>();
  const name = typedName ?? origin?.topic ?? origin?.table ?? origin?.file?.split("/").at(-1)?.split(/[.*?]/)[0] ?? "";
  const onlyNew = Boolean(origin?.topic || origin?.watermark);
  const single_batch = !onlyNew && (chosenSingle ?? !/[*?]/.test(origin?.file ?? ""));
  const load = async () => {
    if (!origin) throw new Error("Choose a system.");
    const body = { name, origin, settings: origin.file ? settings : {}, single_batch, refresh_seconds: seconds };
    const { data } = await client.POST("/api/spaces/{space_id}/datasets", {
      params: { path },
      body: { ...body, auto_refresh: true },
    });
    notify(told(data as Schemas["Refreshed"]));
    await refreshDatasets();
  };
  return (
    <DialogForm action="Load" onSubmit={load} afterwards={() => navigate(link(datasetPage(name.trim())))}>
      <OriginFields origin={origin} onChange={setOrigin} seconds={seconds} onSeconds={setSeconds} none="Choose one" />
      {origin?.file && (
        <Accordion variant="contained">
          <Accordion.Item value="reading">
            <Accordion.Control>How the file is read and decrypted</Accordion.Control>
            <Accordion.Panel>
              <FileFields settings={settings} onChange={setSettings} />
            </Accordion.Panel>
          </Accordion.Item>
        </Accordion>
      )}
      <TextInput label="Name of the dataset" required value={name} onChange={({ target }) => setName(target.value)} />
      <Checkbox
        label="Each refresh replaces the rows, instead of adding a batch"
        disabled={onlyNew}
        checked={single_batch}
        onChange={({ target }) => setSingle(target.checked)}
      />
    </DialogForm>
  );
}
