import { ActionIcon, SegmentedControl, Text, TextInput, ThemeIcon } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { type SyntheticEvent, useState } from "react";
import { FormContext, type Surroundings } from "@/forms/context";
import { GroupField } from "@/forms/Group";
import { ProblemText } from "@/forms/Problems";
import { type Maybe, mappingOf, textOf, withEntry } from "@/forms/values";
import { StepChoices } from "@/screens/duplicates/StepChoices";
import { Prose } from "@/ui";
import classes from "./Editor.module.css";
import { changed, downstream, kindOf, portAt, referenceTo, settingsOf } from "./graph";
import { briefly, type Kind } from "./kinds";
import { lookOf } from "./looks";
import { useEditor } from "./useEditor";

const NOT_ON_A_SERVER = ["database"]; // it takes an external system instead

function useSurroundingsOf(step: string, kind: Kind): Surroundings {
  const { flow, steps, links, overview, asked, portsOf, problemsOf } = useEditor();
  const own = links.filter(({ to }) => to === step).map(({ from }) => referenceTo(from));
  const later = downstream(links, step);

  function columnsAt(reference: Maybe) {
    const { step: from, port } = portAt(flow, textOf(reference));
    return overview.steps.get(from)?.ports[port] ?? [];
  }

  const settings = settingsOf(flow, step);
  const [first, second] = kind.input_settings.map((socket) => settings.get(socket));
  const columns = kind.input_settings.some((socket) => settings.has(socket))
    ? columnsAt(first)
    : columnsAt(own[0] ?? step);
  return {
    settings,
    columns,
    sides: [columns, columnsAt(second)],
    columnsAt,
    inputs: [...steps.keys()]
      .filter((one) => !later.has(one))
      .flatMap((one) => portsOf(one).map((port) => referenceTo({ step: one, port }))),
    parameters: [...mappingOf(flow.get("parameters")).keys()],
    problems: problemsOf(step),
    rows: own[0] === undefined ? undefined : { ...asked, port: own[0] },
  };
}

function StepForm({ step, kind }: { step: string; kind: Kind }) {
  const { draft, asked } = useEditor();
  const form = useSurroundingsOf(step, kind);
  const { settings } = form;
  const { alternatives, shape } = kind;
  const given = alternatives.filter(({ setting }) => settings.has(setting));
  const [picked, pick] = useState(given[0] ?? alternatives[0]);
  const chosen = given.some((one) => one === picked) ? picked : (given[0] ?? picked);
  const change = (next: Maybe) => draft.edit((flow) => changed(flow, ["steps", step], next));

  /** The settings that go only with other alternatives. */
  function foreignTo(one: typeof chosen): string[] {
    const own = one ? [...one.shown, ...one.folded] : [];
    const others = alternatives.filter((other) => other !== one);
    return [
      ...others.map(({ setting }) => setting),
      ...others.flatMap(({ shown, folded }) => [...shown, ...folded]).filter((name) => !own.includes(name)),
    ];
  }

  function choose(name: string) {
    const next = alternatives.find(({ setting }) => setting === name);
    pick(next);
    change(foreignTo(next).reduce((rest, one) => withEntry(rest, one, undefined), settings));
  }

  const inputs = kind.input_settings
    .filter((socket) => socket.split(".").length < 3)
    .map((one) => one.split(".")[0] ?? "");
  const choices = alternatives.map(({ setting }) => ({
    value: setting,
    label: shape.settings.find(({ name }) => name === setting)?.label ?? setting,
  }));
  const chooser = chosen && {
    before: chosen.shown[0],
    control: <SegmentedControl fullWidth data={choices} value={chosen.setting} onChange={choose} />,
  };
  return (
    <FormContext value={form}>
      {kind.type === "find_duplicates" && (
        <StepChoices request={{ ...asked, port: `${step}.choices` }} onSave={(save) => change(save(settings))} />
      )}
      <GroupField
        shape={shape}
        value={settings}
        onChange={change}
        path={[]}
        label={step}
        main={[...inputs, ...(chosen?.shown ?? []), ...kind.main_settings]}
        hidden={["type", ...[...foreignTo(chosen), ...NOT_ON_A_SERVER].filter((name) => !settings.has(name))]}
        chooser={chooser}
      />
    </FormContext>
  );
}

function StepName({ step }: { step: string }) {
  const { steps, rename } = useEditor();
  const [text, setText] = useState(step);
  const name = text.trim();
  const wrong =
    name !== step && (steps.has(name) ? "This name is taken." : /[./$]/.test(name) && "Leave out . / and $.");
  const finish = () => (name && name !== step && !wrong ? rename(step, name) : setText(step));
  return (
    <TextInput
      className={classes.stepName}
      aria-label="Name of the step"
      value={text}
      error={wrong}
      onChange={({ target }) => setText(target.value)}
      onBlur={finish}
      onKeyDown={({ key }) => key === "Enter" && finish()}
    />
  );
}

export function StepSettings({ step }: { step: string }) {
  const { flow, kinds, remove, problemsOf } = useEditor();
  const kind = kindOf(flow, kinds, step);
  const { Picture, color } = lookOf(kind);
  const [help, setHelp] = useState<string>();
  const explain = ({ target }: SyntheticEvent) =>
    setHelp((target as HTMLElement).closest<HTMLElement>("[data-help]")?.dataset.help);
  return (
    <>
      <div className={classes.bar}>
        <ThemeIcon variant="light" color={color} size={22}>
          <Picture size={14} />
        </ThemeIcon>
        <StepName step={step} />
        <Text c="dimmed" size="xs">
          {kind?.title}
        </Text>
        <ActionIcon aria-label="Delete the step" title="Delete the step" onClick={() => remove([step])}>
          <IconTrash size={15} />
        </ActionIcon>
      </div>
      <div className={classes.form} id="step-settings" tabIndex={-1} onFocusCapture={explain}>
        {kind ? (
          <StepForm key={kind.type} step={step} kind={kind} />
        ) : (
          <>
            {problemsOf(step).map((problem, index) => (
              <ProblemText key={index} problem={problem} />
            ))}
            <Text mt="xs">Its settings are kept as they are. You can change them in the YAML view.</Text>
          </>
        )}
      </div>
      {kind && (
        <div className={classes.help} aria-live="polite">
          <Prose>{help || briefly(kind)}</Prose>
        </div>
      )}
    </>
  );
}
