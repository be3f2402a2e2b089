import { Button, Checkbox, Text, UnstyledButton } from "@mantine/core";
import { IconAlertCircle, IconCircleCheck, IconFileSearch } from "@tabler/icons-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, EmptyState, notify, Page } from "@/ui";
import { datasetPage, refreshDatasets } from "../shared";
import { Arrival } from "./Arrival";
import classes from "./Load.module.css";
import { TablePane } from "./TablePane";
import { isLoaded, type Offered, rejectedDataset, type Table, toRead } from "./table";

export type Extras = Partial<Pick<Schemas["TableToLoad"], "again" | "optional" | "exclude" | "accept">>;

interface Props {
  files: Offered[];
  /** If the files were dropped on a dataset's page. */
  dataset?: string;
  onClose: () => void;
}

export function LoadPage({ files, dataset, onClose }: Props) {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  // By file, so that they are loaded in the files' order, whichever arrives first.
  const [byFile, setByFile] = useState<Table[][]>(files.map(() => []));
  const [shownId, setShownId] = useState<string>();
  const [busy, setBusy] = useState(false);
  const tables = byFile.flat();
  const shown = tables.find(({ id }) => id === shownId) ?? tables[0];
  const waiting = tables.filter((table) => table.chosen && !isLoaded(table));

  const change = (id: string, changed: Partial<Table>) =>
    setByFile((all) => all.map((some) => some.map((table) => (table.id === id ? { ...table, ...changed } : table))));

  async function loadOne(table: Table, extras: Extras): Promise<boolean> {
    try {
      const { data: outcome } = await client.POST("/api/spaces/{space_id}/uploads/{upload_id}/loads", {
        params: { path: { ...path, upload_id: table.upload } },
        body: { ...toRead(table), ...extras, exclude: [...table.exclude, ...(extras.exclude ?? [])] },
      });
      change(table.id, { outcome, error: undefined });
      if (typeof outcome?.rows !== "number") return false;
      const aside = outcome.rejected ? ` ${counted(outcome.rejected, "line")} went to ${rejectedDataset(table)}.` : "";
      notify(`Loaded ${counted(outcome.rows, "row")} into ${table.dataset}.${aside}`);
      return true;
    } catch (error) {
      change(table.id, { outcome: undefined, error });
      return false;
    }
  }

  async function load(some: Table[], extras: Extras = {}) {
    setBusy(true);
    const left = waiting.filter((table) => !some.includes(table));
    for (const table of some) if (!(await loadOne(table, extras))) left.push(table);
    await refreshDatasets();
    setBusy(false);
    if (left[0] || byFile.some((found) => !found.length)) return setShownId(left[0]?.id);
    const [only, ...others] = new Set(tables.filter(({ chosen }) => chosen).map((table) => table.dataset.trim()));
    if (only && !others.length && only !== dataset) await navigate(link(datasetPage(only)));
    onClose();
  }

  return (
    <Page
      fill
      title={`Load ${files.length > 1 ? counted(files.length, "file") : files[0]?.name}`}
      actions={
        <>
          <Button variant="default" disabled={busy} onClick={onClose}>
            {tables.some(isLoaded) ? "Close" : "Cancel"}
          </Button>
          <Button disabled={!waiting.length} loading={busy} onClick={() => load(waiting)}>
            {waiting.length > 1 ? `Load ${waiting.length} tables` : "Load"}
          </Button>
        </>
      }
    >
      <div className={classes.columns}>
        <div className={classes.tables} hidden={files.length === 1 && tables.length === 1}>
          {files.map((file, index) => (
            <div key={index}>
              <Arrival file={file} dataset={dataset} onTables={(found) => setByFile((all) => all.with(index, found))} />
              {byFile[index]?.map((table) => (
                <Entry
                  key={table.id}
                  table={table}
                  current={table === shown}
                  onShow={() => setShownId(table.id)}
                  onChoose={(chosen) => change(table.id, { chosen })}
                />
              ))}
            </div>
          ))}
        </div>
        {shown ? (
          <TablePane
            key={shown.id}
            table={shown}
            onChange={(changed) => change(shown.id, { ...changed, outcome: undefined, error: undefined })}
            onLoad={(extras) => load([shown], extras)}
          />
        ) : (
          <EmptyState icon={IconFileSearch} title="The preview will be here">
            Nothing is loaded until you say so.
          </EmptyState>
        )}
      </div>
    </Page>
  );
}

interface EntryProps {
  table: Table;
  current: boolean;
  onShow: () => void;
  onChoose: (chosen: boolean) => void;
}

function Entry({ table, current, onShow, onChoose }: EntryProps) {
  const loaded = isLoaded(table);
  return (
    <div className={classes.entry} aria-current={current}>
      <Checkbox
        aria-label={`Load ${table.title}`}
        checked={table.chosen}
        disabled={loaded}
        onChange={({ target }) => onChoose(target.checked)}
      />
      <UnstyledButton flex={1} miw={0} py={6} onClick={onShow}>
        <Text fw={500} truncate>
          {table.title}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {table.within}
        </Text>
      </UnstyledButton>
      {loaded && <IconCircleCheck size={16} color="var(--mantine-color-green-text)" aria-label="Loaded" />}
      {!loaded && Boolean(table.error || table.outcome) && (
        <IconAlertCircle size={16} color="var(--mantine-color-orange-text)" aria-label="Not loaded" />
      )}
    </div>
  );
}
