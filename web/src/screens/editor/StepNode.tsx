import { ThemeIcon } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import { IconAlertCircleFilled } from "@tabler/icons-react";
import { Handle, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import { memo, useEffect, useRef } from "react";
import { Prose } from "@/ui";
import classes from "./Canvas.module.css";
import { kindOf, MAIN_PORT } from "./graph";
import type { Kind } from "./kinds";
import { WIDTH } from "./layout";
import { lookOf } from "./looks";
import { useEditor } from "./useEditor";

const PORTS_AT_FIRST = 2;

interface State {
  selected: boolean;
  caption: string;
  problem?: string;
  ports: string[];
  shown?: string;
}

export function StepNode({ id, selected }: NodeProps) {
  const editor = useEditor();
  const kind = kindOf(editor.flow, editor.kinds, id);
  const [problem] = editor.problemsOf(id);
  const shown = editor.step === id ? editor.port : undefined;
  const used = (port: string) => editor.links.some(({ from }) => from.step === id && from.port === port);
  const state: State = {
    selected,
    shown,
    caption: editor.overview.steps.get(id)?.summary ?? kind?.title ?? "Unknown step",
    problem: problem && `${problem.message} ${problem.hint ?? ""}`,
    // Rejected lines are seldom asked for; the tabs above the rows lead to every port.
    ports: editor
      .portsOf(id)
      .filter(
        (port, index) => used(port) || port === shown || index === 0 || (index < PORTS_AT_FIRST && port !== "rejected"),
      ),
  };
  const onShow = useCallbackRef((port: string) => editor.show({ step: id, port }));
  return <ChangedCard {...{ id, kind, state, onShow }} />;
}

interface CardProps {
  id: string;
  kind: Kind | undefined;
  state: State;
  onShow: (port: string) => void;
}

function Card({ id, kind, state: { selected, caption, problem, ports, shown }, onShow }: CardProps) {
  const { Picture, color } = lookOf(kind);
  const sockets = kind?.input_settings ?? [];
  const remeasure = useUpdateNodeInternals();
  const handles = [...sockets, ...ports].join();
  const measured = useRef(handles);
  useEffect(() => {
    if (measured.current !== handles) remeasure(id);
    measured.current = handles;
  }, [id, handles, remeasure]);

  const lone = { socket: sockets.length === 1, port: ports.length === 1 && ports[0] === MAIN_PORT };
  const socketHandle = (socket?: string) => <Handle type="target" position={Position.Left} id={socket} />;
  const portHandle = (port: string) => <Handle type="source" position={Position.Right} id={port} />;
  return (
    <div className={classes.step} style={{ width: WIDTH }} data-selected={selected} data-failing={Boolean(problem)}>
      <div className={classes.head}>
        {lone.socket && socketHandle(sockets[0])}
        <ThemeIcon variant="light" color={color} size={20}>
          <Picture size={13} />
        </ThemeIcon>
        <span className={classes.name} title={id}>
          {id}
        </span>
        {problem && <IconAlertCircleFilled size={15} className={classes.alert} aria-label="Has a problem" />}
        {lone.port && portHandle(MAIN_PORT)}
      </div>
      <div className={classes.caption} title={problem ?? caption}>
        {problem ? <Prose>{problem}</Prose> : caption}
      </div>
      <div className={classes.sides}>
        <div>
          {!lone.socket &&
            sockets.map((socket) => (
              <div key={socket} className={classes.port}>
                {socketHandle(socket)}
                {socket.split(".")[0]}
              </div>
            ))}
        </div>
        <div>
          {!lone.port &&
            ports.map((port) => (
              <div key={port} className={classes.port} data-out data-shown={port === shown}>
                <button type="button" tabIndex={-1} onClick={() => onShow(port)}>
                  {port}
                </button>
                {portHandle(port)}
              </div>
            ))}
        </div>
      </div>
    </div>
  );
}

/** A keystroke redraws only the steps that it changes. */
const ChangedCard = memo(
  Card,
  (was, now) => was.kind === now.kind && JSON.stringify(was.state) === JSON.stringify(now.state),
);
