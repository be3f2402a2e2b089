import { ActionIcon, Button, SegmentedControl, Splitter, Text, Tooltip } from "@mantine/core";
import {
  type Icon,
  IconAlertCircle,
  IconArrowBackUp,
  IconArrowForwardUp,
  IconCalendarTime,
  IconHistory,
  IconListCheck,
  IconPlayerPlay,
  IconSitemap,
  IconVariable,
} from "@tabler/icons-react";
import { ReactFlowProvider } from "@xyflow/react";
import { type ReactNode, useMemo, useState } from "react";
import { useNavigate, useParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, Errors, Loaded, Page } from "@/ui";
import { askToRun } from "../workflows/RunDialog";
import { Canvas } from "./Canvas";
import classes from "./Editor.module.css";
import { kindsOf } from "./kinds";
import { Palette } from "./Palette";
import { Rows } from "./Rows";
import { StepSettings } from "./StepSettings";
import { Unsaved } from "./Unsaved";
import { useDraft } from "./useDraft";
import { EditorContext, useEditor, useEditorState } from "./useEditor";
import { focus, useShortcuts } from "./useShortcuts";
import { Versions } from "./Versions";
import { WorkflowSettings } from "./WorkflowSettings";
import { YamlView } from "./YamlView";

export function EditorPage() {
  const params = { path: { ...useSpace().path, name: useParams().name ?? "" } };
  const catalogue = api.useQuery("get", "/api/steps", {}, { staleTime: Infinity });
  // It is read once. What others save meanwhile shows when a save is refused, and never replaces what is typed.
  const once = { staleTime: Infinity, gcTime: 0 };
  const workflow = api.useQuery("get", "/api/spaces/{space_id}/workflows/{name}", { params }, once);
  const [openings, setOpenings] = useState(0);
  const reopen = () => workflow.refetch().then(() => setOpenings(openings + 1));
  const data = workflow.data && catalogue.data && { opened: workflow.data, catalogue: catalogue.data };
  return (
    <Loaded query={{ data, error: workflow.error ?? catalogue.error }}>
      {(loaded) => (
        <ReactFlowProvider key={`${openings} ${loaded.opened.name}`}>
          <Editing {...loaded}>
            <Editor onReopen={reopen} />
          </Editing>
        </ReactFlowProvider>
      )}
    </Loaded>
  );
}

interface EditingProps {
  opened: Schemas["OpenWorkflow"];
  catalogue: Schemas["StepKind"][];
  children: ReactNode;
}

function Editing({ opened, catalogue, children }: EditingProps) {
  const kinds = useMemo(() => kindsOf(catalogue), [catalogue]);
  return <EditorContext value={useEditorState(useDraft(opened), kinds)}>{children}</EditorContext>;
}

function Tool({ label, icon: Picture, onClick }: { label: string; icon: Icon; onClick?: (() => void) | false }) {
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} disabled={!onClick} onClick={onClick || undefined} className={classes.tool}>
        <Picture size={17} />
      </ActionIcon>
    </Tooltip>
  );
}

const DIVIDED = { className: classes.editor, withHandle: false, lineSize: 1, handleColor: "var(--sw-line)" };

function Panels() {
  const { step } = useEditor();
  return (
    <Splitter {...DIVIDED}>
      <Splitter.Pane className={classes.pane} defaultSize={100} min={30}>
        <Splitter {...DIVIDED} orientation="vertical">
          <Splitter.Pane className={classes.pane} defaultSize={100} min={15}>
            <Palette />
            <Canvas />
          </Splitter.Pane>
          <Splitter.Pane className={classes.pane} defaultSize="362px" min="38px">
            <Rows />
          </Splitter.Pane>
        </Splitter>
      </Splitter.Pane>
      <Splitter.Pane className={classes.pane} defaultSize="372px" min="300px">
        {/* "nokey" keeps Backspace here from deleting the step. */}
        <section className={`${classes.settings} nokey`} aria-label="Settings">
          {step === undefined ? <WorkflowSettings /> : <StepSettings key={step} step={step} />}
        </section>
      </Splitter.Pane>
    </Splitter>
  );
}

function Editor({ onReopen }: { onReopen: () => void }) {
  const { draft, flow, steps, overview, tried, select, arrange } = useEditor();
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const [view, setView] = useState("Canvas");
  const [typing, setTyping] = useState(false);
  const [versions, setVersions] = useState(false);
  const onCanvas = view === "Canvas";
  const { problems } = overview;
  const own = new URLSearchParams({ workflow: draft.name });

  function run() {
    if (typing || !steps.size) return;
    const started = (id: number) => navigate(link(`runs/${id}`));
    askToRun({ path, name: draft.name, flow, tried, problems: problems.length, version: draft.save, started });
  }

  function showProblems() {
    if (!typing) setView("Canvas");
    select([]);
  }

  function showParameters() {
    select([]);
    focus("new-parameter");
  }

  useShortcuts(onCanvas, run);
  const saving = draft.unsaved || typing ? "Saving" : `Saved as version ${draft.version}`;
  return (
    <Page
      fill
      title={draft.name}
      parents={[{ label: "Workflows", to: link("workflows") }]}
      detail={
        <Text size="xs" role="status" c={draft.error ? "red" : undefined}>
          {draft.error ? "Not saved" : typing ? "Editing" : saving}
        </Text>
      }
      actions={
        <>
          {problems.length > 0 && (
            <Button variant="subtle" color="red" leftSection={<IconAlertCircle size={15} />} onClick={showProblems}>
              {counted(problems.length, "problem")}
            </Button>
          )}
          <Tool label="Undo" icon={IconArrowBackUp} onClick={onCanvas && draft.undo} />
          <Tool label="Redo" icon={IconArrowForwardUp} onClick={onCanvas && draft.redo} />
          <Tool label="Arrange the steps" icon={IconSitemap} onClick={onCanvas && steps.size > 0 && arrange} />
          <Tool label="Versions" icon={IconHistory} onClick={!typing && (() => setVersions(true))} />
          <Tool label="Its runs" icon={IconListCheck} onClick={() => navigate(link(`runs?${own}`))} />
          <SegmentedControl
            aria-label="View"
            data={["Canvas", "YAML"]}
            value={view}
            onChange={setView}
            disabled={typing}
          />
          <Button
            variant="default"
            leftSection={<IconVariable size={15} />}
            disabled={!onCanvas}
            onClick={showParameters}
          >
            Parameters
          </Button>
          <Button
            variant="default"
            leftSection={<IconCalendarTime size={15} />}
            disabled={typing || !steps.size}
            onClick={() => navigate(link(`schedules?${own}`))}
          >
            Schedule
          </Button>
          <Button leftSection={<IconPlayerPlay size={15} />} disabled={typing || !steps.size} onClick={run}>
            Run
          </Button>
        </>
      }
    >
      <Unsaved typing={typing} onReopen={onReopen} />
      <Errors error={overview.error} radius={0} flex="none" />
      {onCanvas ? <Panels /> : <YamlView onPending={setTyping} />}
      {versions && <Versions onClose={() => setVersions(false)} onRestored={onReopen} />}
    </Page>
  );
}
