import "@xyflow/react/dist/style.css";

import { useComputedColorScheme } from "@mantine/core";
import { IconRoute } from "@tabler/icons-react";
import {
  Background,
  type Connection,
  Controls,
  type Edge,
  MiniMap,
  type Node,
  type OnEdgesChange,
  type OnNodesChange,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import { type DragEvent, useState } from "react";
import { EmptyState, number } from "@/ui";
import classes from "./Canvas.module.css";
import { connected, disconnected, downstream, type Link, MAIN_PORT } from "./graph";
import { type Point, WIDTH } from "./layout";
import { DRAGGED } from "./Palette";
import { StepNode } from "./StepNode";
import { FIT, useEditor } from "./useEditor";

const NODE_TYPES = { step: StepNode };
const DELETE_KEYS = ["Delete", "Backspace"];
const NO_DATA = {};
// A longer count would not fit between two steps. The rows below the canvas give it in full.
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function idOf({ to, path }: Link): string {
  return JSON.stringify([to, ...path]);
}

function toggled(names: string[], name: string, on: boolean): string[] {
  return [...names.filter((one) => one !== name), ...(on ? [name] : [])];
}

/** The workflow says what is drawn. Only sizes, and the places of steps in mid-drag, are the canvas's own. */
function useNodes(): [Node[], OnNodesChange] {
  const { places, steps, selected, select, move } = useEditor();
  const [sizes, setSizes] = useState(new Map<string, Node["measured"]>());
  const [dragged, setDragged] = useState(new Map<string, Point>());
  const nodes = [...steps.keys()].map((id) => ({
    id,
    type: "step",
    data: NO_DATA,
    ariaLabel: `Step ${id}`,
    position: dragged.get(id) ?? places.get(id) ?? { x: 0, y: 0 },
    measured: sizes.get(id),
    selected: selected.includes(id),
  }));

  const onChange: OnNodesChange = (changes) => {
    const [moving, moved] = [new Map<string, Point>(), new Map<string, Point>()];
    for (const change of changes) {
      if (change.type === "select") select((was) => toggled(was, change.id, change.selected));
      if (change.type === "dimensions") setSizes((was) => new Map(was).set(change.id, change.dimensions));
      if (change.type === "position" && change.position) {
        (change.dragging ? moving : moved).set(change.id, change.position);
      }
    }
    if (moving.size || moved.size) setDragged(moving);
    if (moved.size) move(moved);
  };

  return [nodes, onChange];
}

function useEdges(): [Edge[], OnEdgesChange] {
  const { links, overview, portsOf } = useEditor();
  const [selected, select] = useState<string[]>([]);
  const edges = links
    .filter(({ from }) => portsOf(from.step).includes(from.port))
    .map((link) => {
      const rows = overview.counted.get(link.from.step)?.rows[link.from.port];
      return {
        id: idOf(link),
        source: link.from.step,
        sourceHandle: link.from.port,
        target: link.to,
        targetHandle: link.socket,
        label: rows === undefined ? undefined : rows < 100_000 ? number(rows) : SHORT.format(rows),
        ariaLabel: `From ${link.from.step} to ${link.to}`,
        selected: selected.includes(idOf(link)),
      };
    });

  const onChange: OnEdgesChange = (changes) => {
    for (const change of changes) {
      if (change.type === "select") select((was) => toggled(was, change.id, change.selected));
    }
  };

  return [edges, onChange];
}

export function Canvas() {
  const { draft, kinds, links, overview, add, remove } = useEditor();
  const canvas = useReactFlow();
  const [nodes, onNodesChange] = useNodes();
  const [edges, onEdgesChange] = useEdges();

  function connect({ source, sourceHandle, target, targetHandle }: Connection) {
    const from = { step: source, port: sourceHandle ?? MAIN_PORT };
    if (targetHandle) draft.edit((flow) => connected(flow, kinds, from, target, targetHandle));
  }

  function onDelete(gone: { nodes: Node[]; edges: Edge[] }) {
    const cut = links.filter((link) => gone.edges.some(({ id }) => id === idOf(link)));
    if (gone.nodes.length) remove(gone.nodes.map(({ id }) => id));
    else draft.edit((flow) => disconnected(flow, cut));
  }

  function onDrop(event: DragEvent) {
    const step = event.dataTransfer.getData(DRAGGED);
    if (!step) return;
    event.preventDefault();
    const { x, y } = canvas.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    add(JSON.parse(step), { x: x - WIDTH / 2, y: y - 16 });
  }

  return (
    <section className={classes.canvas} aria-label="Canvas" data-stale={overview.countsAreStale}>
      <ReactFlow
        {...{ nodes, edges, onNodesChange, onEdgesChange, onDelete, onDrop }}
        nodeTypes={NODE_TYPES}
        onConnect={connect}
        onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED) && event.preventDefault()}
        isValidConnection={({ source, target }) => !downstream(links, target).has(source)}
        deleteKeyCode={DELETE_KEYS}
        edgesFocusable={false}
        connectionRadius={40}
        forceColorMode={useComputedColorScheme()}
        fitView={useState(nodes.length > 0)[0]}
        fitViewOptions={FIT}
        minZoom={0.2}
        maxZoom={1.5}
        attributionPosition="top-right"
      >
        <Background gap={16} />
        <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
        {nodes.length > 0 && <MiniMap pannable zoomable style={{ width: 120, height: 72 }} />}
      </ReactFlow>
      {nodes.length === 0 && (
        <div className={classes.empty}>
          <EmptyState icon={IconRoute} title="Start with some rows">
            Click a dataset or Source on the left, or drag it here. Each step that you add next takes the rows of the
            selected one.
          </EmptyState>
        </div>
      )}
    </section>
  );
}
