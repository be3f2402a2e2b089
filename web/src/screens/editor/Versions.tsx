import { unifiedMergeView } from "@codemirror/merge";
import { Button, Checkbox, Group, Modal, NavLink, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { CodeEditor } from "@/forms/CodeEditor";
import { Errors, Loaded, Loading, RelativeTime } from "@/ui";
import classes from "./Editor.module.css";
import { useEditor } from "./useEditor";
import { YAML } from "./YamlView";

type Version = Schemas["WorkflowVersion"];

const SITTING = 5 * 60_000;
const RECENT = 10;

/** Of the many saves that someone makes in one sitting, the last stands for all. */
function milestones(versions: Version[]): Version[] {
  return versions.filter(({ saved_at, saved_by, version }, index) => {
    const next = versions[index - 1];
    if (!next || index < RECENT || version === 1) return true;
    return next.saved_by !== saved_by || Date.parse(next.saved_at) - Date.parse(saved_at) > SITTING;
  });
}

function useText(version: number): string | undefined {
  const params = { path: { ...useSpace().path, name: useEditor().draft.name }, query: { version } };
  return api.useQuery("get", "/api/spaces/{space_id}/workflows/{name}", { params }, { gcTime: 0 }).data?.document;
}

function Difference({ from, to }: { from: number; to: number }) {
  const [original, text] = [useText(from), useText(to)];
  const extensions = useMemo(
    () => [...YAML, unifiedMergeView({ original: original ?? "", mergeControls: false, collapseUnchanged: {} })],
    [original],
  );
  if (original === undefined || text === undefined) return <Loading />;
  return <CodeEditor key={`${from} ${to}`} size="page" label="Differences" value={text} extensions={extensions} />;
}

function History({ versions, onRestored }: { versions: Version[]; onRestored: () => void }) {
  const { draft } = useEditor();
  const path = { ...useSpace().path, name: draft.name };
  const latest = versions[0]?.version ?? 1;
  const [picked, pick] = useState<number>();
  const chosen = picked ?? Math.max(1, latest - 1);
  const [every, setEvery] = useState(false);
  const few = milestones(versions);
  const restore = useMutation({
    async mutationFn() {
      const body = { version: await draft.save(), restore: chosen };
      await client.POST("/api/spaces/{space_id}/workflows/{name}/restore", { params: { path }, body });
    },
    onSuccess: onRestored,
  });
  return (
    <div className={classes.versions}>
      <div className={classes.versionList}>
        {(every ? versions : few).map(({ version, saved_at, saved_by }) => (
          <NavLink
            key={version}
            component="button"
            py={4}
            active={version === chosen}
            label={`Version ${version}${version === latest ? " (latest)" : ""}`}
            description={
              <>
                <RelativeTime time={saved_at} /> {saved_by && `by ${saved_by}`}
              </>
            }
            onClick={() => pick(version)}
          />
        ))}
        {few.length < versions.length && (
          <Checkbox m="sm" label="Show every save" checked={every} onChange={() => setEvery(!every)} />
        )}
      </div>
      <div className={classes.difference}>
        <Group justify="space-between" p="xs">
          <Text c="dimmed">
            {chosen === latest
              ? "This is the latest version."
              : `Changes since version ${chosen}: removed lines are red, added ones green.`}
          </Text>
          <Button disabled={chosen === latest} loading={restore.isPending} onClick={() => restore.mutate()}>
            Restore version {chosen}
          </Button>
        </Group>
        <Errors error={restore.error} flex="none" />
        <Difference from={chosen} to={latest} />
      </div>
    </div>
  );
}

export function Versions({ onClose, onRestored }: { onClose: () => void; onRestored: () => void }) {
  const params = { path: { ...useSpace().path, name: useEditor().draft.name } };
  const query = api.useQuery("get", "/api/spaces/{space_id}/workflows/{name}/versions", { params }, { gcTime: 0 });
  return (
    <Modal opened title="Versions" size={1000} onClose={onClose}>
      <Loaded query={query}>{(versions) => <History versions={versions} onRestored={onRestored} />}</Loaded>
    </Modal>
  );
}
