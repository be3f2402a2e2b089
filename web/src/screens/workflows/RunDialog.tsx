import { Alert, Checkbox, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { client, type Schemas } from "@/api/client";
import { type Mapping, mappingOf, textOf } from "@/forms/values";
import { counted, DialogForm, openDialog } from "@/ui";
import type { SpacePath } from "./dialogs";

interface Props {
  path: SpacePath;
  name: string;
  flow: Mapping;
  /** Values to start from, for parameters without a default. */
  tried?: Record<string, string>;
  problems?: number;
  /** Gives the version to run, once it is saved. */
  version: () => Promise<number>;
  started: (run: number) => unknown;
}

function RunDialog({ path, name, flow, tried = {}, problems, version, started }: Props) {
  const defaults = mappingOf(flow.get("parameters"));
  const [values, setValues] = useState(
    () => new Map([...defaults].map(([one, value]) => [one, value === null ? (tried[one] ?? "") : textOf(value)])),
  );
  const refreshable = [...mappingOf(flow.get("steps")).values()].some(
    (step) => textOf(mappingOf(step).get("auto_refresh")) === "true",
  );
  const [refresh, setRefresh] = useState(refreshable);

  async function run() {
    // They go as text, which the server reads by the default's type, so that 1.10 and 04101 stay as they are.
    const given = [...values].filter(([one, text]) => text !== textOf(defaults.get(one)));
    const body = { workflow: name, version: await version(), parameters: Object.fromEntries(given), refresh };
    const { data } = await client.POST("/api/spaces/{space_id}/runs", { params: { path }, body });
    await started((data as Schemas["Run"]).id);
  }

  return (
    <DialogForm action="Run" ready={!values.size} onSubmit={run}>
      {Boolean(problems) && (
        <Alert color="orange" p="xs">
          The editor shows {counted(problems ?? 0, "problem")}. A run that fails publishes nothing.
        </Alert>
      )}
      {[...values].map(([one, text], index) => (
        <TextInput
          key={one}
          label={one}
          description={text.includes("${yy") && "This is a date, counted from the day of the run. Or type one in."}
          required={defaults.get(one) === null}
          data-autofocus={index === 0 || undefined}
          value={text}
          onChange={({ target }) => setValues(new Map(values).set(one, target.value))}
        />
      ))}
      {!values.size && (
        <Text>It runs on all the rows, and publishes its files and datasets once all are computed.</Text>
      )}
      {refreshable && (
        <Checkbox
          label="Refresh its datasets first"
          checked={refresh}
          onChange={({ target }) => setRefresh(target.checked)}
        />
      )}
    </DialogForm>
  );
}

export function askToRun(props: Props): void {
  openDialog(`Run ${props.name}`, <RunDialog {...props} />);
}
