import { ActionIcon, Button, Pill as Chip, NativeSelect, SegmentedControl, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconArrowBackUp, IconRefresh, IconReplace, IconSearch } from "@tabler/icons-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { Errors } from "@/ui";
import { hasRole, type ReviewSet, type Status } from "../shared";
import { SelectionBar } from "./acting";
import { AddFilter, ColumnChooser, type Condition, conditionText } from "./filters";
import { type Filter, OPEN, shownColumns } from "./model";
import { Panel } from "./Panel";
import { openReplace } from "./Replace";
import { RowGrid } from "./RowGrid";
import classes from "./Rows.module.css";
import { DeskContext, useNewDesk } from "./useDesk";

const VIEWS: Record<string, Status[] | null> = {
  "To do": OPEN,
  New: ["new"],
  Edited: ["edited"],
  Approved: ["approved"],
  Committed: ["committed"],
  All: null,
};

export function Rows({ set }: { set: ReviewSet }) {
  const columns = shownColumns(set);
  const [address, setAddress] = useSearchParams();
  const [view, setView] = useState(set.counts.new + set.counts.edited ? "To do" : "All");
  const [kind, setKind] = useState("Any rows");
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed, 250);
  const [conditions, setConditions] = useState<Condition[]>([]);
  const [hidden, setHidden] = useState(() =>
    columns.filter((one) => one.visibility === "hidden").map(({ code }) => code),
  );
  const kinds: Record<string, Filter> = {
    "Any rows": {},
    "With errors": { problems: true, deleted: false },
    "Without errors": { problems: false },
    Changed: { changed: true },
    Deleted: { deleted: true },
    ...Object.fromEntries(set.rules.map((rule) => [`Failing ${rule}`, { rule }])),
  };
  const batch = set.batches === null ? null : address.get("batch");
  const desk = useNewDesk(set, { statuses: VIEWS[view], ...kinds[kind], batch, search, conditions });
  const last = desk.undoable.at(-1);

  return (
    <DeskContext value={desk}>
      <div className={classes.tools}>
        <SegmentedControl data={Object.keys(VIEWS)} value={view} onChange={setView} />
        <NativeSelect
          aria-label="Show"
          w={150}
          data={Object.keys(kinds)}
          value={kind}
          onChange={(event) => setKind(event.target.value)}
        />
        <TextInput
          aria-label="Search rows"
          placeholder="Search"
          w={170}
          leftSection={<IconSearch size={14} />}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <AddFilter columns={columns} onAdd={(condition) => setConditions([...conditions, condition])} />
        {batch !== null && (
          <Chip
            withRemoveButton
            removeButtonProps={{ "aria-label": "Show all batches", "aria-hidden": false, tabIndex: 0 }}
            onRemove={() => setAddress({ tab: "rows" })}
          >
            Batch {batch || "without a value"}
          </Chip>
        )}
        {conditions.map((condition, at) => (
          <Chip
            key={at}
            withRemoveButton
            removeButtonProps={{ "aria-label": "Remove filter", "aria-hidden": false, tabIndex: 0 }}
            onRemove={() => setConditions(conditions.toSpliced(at, 1))}
          >
            {conditionText(condition, columns)}
          </Chip>
        ))}
        <div style={{ flex: 1 }} />
        {hasRole(set, "editor") && (
          <>
            <Button
              variant="default"
              leftSection={<IconArrowBackUp size={15} />}
              disabled={!last}
              onClick={() => last && desk.undo(last).catch(desk.fail)}
            >
              Undo
            </Button>
            <Button variant="default" leftSection={<IconReplace size={15} />} onClick={() => openReplace(desk)}>
              Replace
            </Button>
          </>
        )}
        <ColumnChooser columns={columns} hidden={hidden} onChange={setHidden} />
        <ActionIcon aria-label="Load the rows again" title="Load the rows again" onClick={desk.reload}>
          <IconRefresh size={16} />
        </ActionIcon>
      </div>
      <div className={classes.desk}>
        <div className={classes.main}>
          <SelectionBar />
          <Errors error={desk.failure} radius={0} />
          <RowGrid hidden={hidden} />
        </div>
        <Panel />
      </div>
    </DeskContext>
  );
}
