import { Box, Button, SegmentedControl, Switch } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconStack2 } from "@tabler/icons-react";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { type Cell, DownloadMenu, type Format, PreviewGrid, usePreview } from "@/grid";
import { Errors, Loading, openDialog, Page } from "@/ui";
import { changesOf, described, drillInto } from "./actions";
import classes from "./Explore.module.css";
import { GroupDialog } from "./GroupDialog";
import { CellItems, ColumnItems } from "./menus";
import { ProfileTab } from "./ProfileTab";
import { RulesTab } from "./RulesTab";
import { SaveMenu } from "./SaveMenu";
import { Size } from "./Size";
import { Trail } from "./Trail";
import { type Tab, usePlace } from "./usePlace";
import { useProfile } from "./useProfile";
import { type Origin, workflowOf } from "./workflow";

const TABS: { value: Tab; label: string }[] = [
  { value: "rows", label: "Rows" },
  { value: "profile", label: "Profile" },
  { value: "rules", label: "Suggested rules" },
];

export function Explorer({ origin }: { origin: Origin }) {
  const { path, link } = useSpace();
  const { actions, tab, column, go, act, sorting } = usePlace();
  const body = workflowOf(origin, actions);
  const preview = usePreview(body);
  const columns = preview.table?.columns ?? [];
  const unsorted = workflowOf(
    origin,
    actions.filter(({ kind }) => kind !== "sort"),
  );
  const profile = useProfile(unsorted, tab !== "rows", preview);
  useHotkeys([["mod+Z", () => go({ actions: actions.slice(0, -1) })]]);

  const checked = changesOf(actions).findLast((change) => change.kind === "validate");
  const drill = ({ row }: Cell) => drillInto(actions, columns, row);
  const handlers = { onAction: act, onProfile: (name: string) => go({ tab: "profile", column: name }) };
  const fetchFile = (format: Format) =>
    client.POST("/api/spaces/{space_id}/previews/download", {
      params: { path, query: { format } },
      body,
      parseAs: "blob",
    });

  function content() {
    if (tab === "rows" || preview.problems.length || preview.error) {
      return (
        <PreviewGrid
          preview={preview}
          {...sorting}
          cellMenu={(cell) => <CellItems cell={cell} drill={drill(cell)} {...handlers} />}
          columnMenu={(one) => <ColumnItems column={one} {...handlers} />}
          onOpen={(cell) => {
            const action = drill(cell);
            if (action) act(action);
          }}
        />
      );
    }
    if (profile.error)
      return (
        <Box p="md">
          <Errors error={profile.error} />
        </Box>
      );
    if (!profile.data || preview.stale) {
      return (
        <Box ta="center" c="dimmed">
          <Loading />
          Counting every value of every column
        </Box>
      );
    }
    if (tab === "rules") return <RulesTab profile={profile.data} onAction={act} />;
    return (
      <ProfileTab
        profile={profile.data as Schemas["TableProfile"]}
        columns={columns}
        selected={column}
        onSelect={(name) => go({ column: name }, true)}
        onOpen={(test) => act({ kind: "keep", test })}
      />
    );
  }

  const parents =
    origin.kind === "view"
      ? [{ label: "Views", to: link("views") }]
      : [
          { label: "Datasets", to: link("datasets") },
          { label: origin.name, to: link(`datasets/${encodeURIComponent(origin.name)}`) },
        ];
  return (
    <Page
      fill
      title={origin.kind === "view" ? origin.name : "Explore"}
      parents={parents}
      detail={<Size preview={preview} />}
      actions={
        <>
          <Button
            variant="default"
            leftSection={<IconStack2 size={15} />}
            disabled={!preview.table}
            onClick={() => openDialog("Group the rows", <GroupDialog columns={columns} onGroup={act} />)}
          >
            Group
          </Button>
          <DownloadMenu name={origin.name} fetchFile={fetchFile} disabled={!preview.table} />
          <SaveMenu {...body} summary={[`From ${origin.name}`, ...actions.map(described)].join(". ").slice(0, 200)} />
        </>
      }
    >
      <div className={classes.bar}>
        <SegmentedControl data={TABS} value={tab} onChange={(to) => go({ tab: to as Tab })} />
        <Trail actions={actions} hint={tab === "rows"} onChange={(left) => go({ actions: left })} />
        {tab === "rows" && checked && (
          <Switch
            label="Only failing rows"
            checked={checked.show === "failing"}
            onChange={({ target }) => {
              const show = target.checked ? "failing" : "all";
              go({ actions: actions.map((one) => (one === checked ? { ...checked, show } : one)) });
            }}
          />
        )}
      </div>
      {content()}
    </Page>
  );
}
