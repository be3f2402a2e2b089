import { Alert, Autocomplete, Button, Checkbox, Divider, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api } from "@/api/client";
import { problemsOf } from "@/api/errors";
import { useSpace } from "@/app/session";
import { counted, Errors, Loading } from "@/ui";
import { LABELS, ParseFields } from "../ParseFields";
import { SchemaChange } from "../SchemaChange";
import { sameName, useDatasets } from "../shared";
import classes from "./Load.module.css";
import type { Extras } from "./LoadPage";
import { PreviewTable } from "./PreviewTable";
import { isLoaded, rejectedDataset, type Table, toRead } from "./table";

interface Props {
  table: Table;
  onChange: (changed: Partial<Table>) => void;
  onLoad: (extras: Extras) => Promise<void>;
}

const DELIMITERS: Record<string, string> = { ",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces" };

/** A delimiter is easily overlooked in its field. */
function readAs({ encoding, delimiter }: Record<string, string | number>): string {
  if (!encoding || String(delimiter).length !== 1) return "";
  return `Cells are separated by ${DELIMITERS[String(delimiter)] ?? delimiter}.`;
}

const SET_ASIDE = "Set aside lines that do not fit";

/** The server's advice names a workflow's settings. Here they are fields with labels. */
function inLabels(advice: string): string {
  const labels = new Map(Object.entries(LABELS));
  return advice
    .replace("connect the source's `rejected` port", `tick “${SET_ASIDE}”`)
    .replace(/`(\w+)`/g, (written, name) => (labels.has(name) ? `“${labels.get(name)}”` : written));
}

export function TablePane({ table, onChange, onLoad }: Props) {
  const { path } = useSpace();
  const datasets = useDatasets().data ?? [];
  const name = datasets.find((dataset) => sameName(dataset.name, table.dataset))?.name;
  const existing = api.useQuery(
    "get",
    "/api/spaces/{space_id}/datasets/{name}",
    { params: { path: { ...path, name: name ?? "" } } },
    { enabled: Boolean(name) },
  ).data;
  const [settled] = useDebouncedValue(table, 350);
  const preview = api.useQuery(
    "post",
    "/api/spaces/{space_id}/uploads/{upload_id}/preview",
    { params: { path: { ...path, upload_id: table.upload } }, body: { ...toRead(settled), dataset: name ?? null } },
    { placeholderData: keepPreviousData, staleTime: Infinity, gcTime: 30_000 },
  );
  const { data } = preview;
  const { outcome, settings } = table;
  const loaded = isLoaded(table);
  const fate = existing?.details.single_batch ? "Its rows will be replaced." : "A batch will be added to it.";
  const doubtful = data?.columns.find((column) => column.two_readings);
  const problems = problemsOf(table.error ?? preview.error);
  const overridden = Object.keys(settings.types ?? {}).length > 0;

  return (
    <>
      <div className={classes.preview}>
        <Stack gap="xs" p="sm" flex="none" mah="70%" style={{ overflowY: "auto" }}>
          <Errors error={problems.map((one) => ({ ...one, hint: one.hint && inLabels(one.hint) }))} />
          {Boolean(preview.error) && overridden && (
            <Button
              variant="default"
              w="fit-content"
              onClick={() => onChange({ settings: { ...settings, types: null } })}
            >
              Detect the types again
            </Button>
          )}
          {outcome?.change && (
            <SchemaChange
              key={JSON.stringify(outcome)}
              change={outcome.change}
              action="Decide and load"
              onDecide={onLoad}
            />
          )}
          {outcome && !outcome.change && !loaded && (
            <Alert color="orange" title={`${table.dataset} has this file already`}>
              <Text mb="xs">Nothing was added. Loading it again would repeat its rows.</Text>
              <Button variant="default" onClick={() => onLoad({ again: true })}>
                Load it anyway
              </Button>
            </Alert>
          )}
          {doubtful && (
            <Alert color="yellow" p="xs">
              “{doubtful.two_readings}” in {doubtful.name} can be read in two ways. Choose a locale to say which.
            </Alert>
          )}
          {data && (
            <Text role="status">
              <b>
                {counted(data.rows, "row")}, {counted(data.columns.length, "column")}.
              </b>{" "}
              {data.rejected > 0 && `${counted(data.rejected, "line")} will be set aside. `}
              <Text span c="dimmed">
                {[readAs(data.detected), ...data.notes.map(inLabels)].join(" ")}
              </Text>
            </Text>
          )}
        </Stack>
        {preview.isPending && <Loading />}
        {data && <PreviewTable detection={data} table={table} stale={preview.isFetching} onChange={onChange} />}
      </div>
      <fieldset className={classes.settings} disabled={loaded} aria-label="Settings">
        <Autocomplete
          label="Dataset"
          description={loaded ? "It has been loaded." : name ? `It exists. ${fate}` : "It will be created."}
          inputWrapperOrder={["label", "input", "description"]}
          data={datasets.map((dataset) => dataset.name)}
          value={table.dataset}
          onChange={(dataset) => onChange({ dataset })}
        />
        {existing && (
          <Autocomplete
            label="Source"
            placeholder={existing.sources.find((source) => source.is_default)?.name}
            description="Its saved settings apply where you set none."
            inputWrapperOrder={["label", "input", "description"]}
            data={existing.sources.map((source) => source.name)}
            value={table.source}
            onChange={(source) => onChange({ source })}
          />
        )}
        <Divider label="How it is read" labelPosition="left" />
        <ParseFields settings={settings} detected={data?.detected} onChange={(settings) => onChange({ settings })} />
        <Checkbox
          label={SET_ASIDE}
          description={table.keepRejected && `They go to the dataset “${rejectedDataset(table)}”.`}
          checked={table.keepRejected}
          onChange={({ target }) => onChange({ keepRejected: target.checked })}
        />
      </fieldset>
    </>
  );
}
