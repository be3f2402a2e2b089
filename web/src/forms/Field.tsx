import type { ComponentType } from "react";
import { AggregatesField } from "./Aggregates";
import { ConditionField } from "./Condition";
import { EitherField, ListField, MapField } from "./collections";
import type { FieldProps } from "./context";
import { CodeControl, FormulaControl } from "./Formula";
import { GroupField } from "./Group";
import { BooleanControl, ChoiceControl, PickedList, TextControl } from "./inputs";
import { KeysField, VennField } from "./Join";
import { Problems } from "./Problems";
import { RulesField } from "./Rules";
import { SortField } from "./Sort";
import { isCompound, type Shape } from "./shapes";
import { TableField } from "./Table";

/** Settings with a control of their own, by the class that has them. All others are drawn by their shape. */
export function specialField(owner: string, setting: string): ComponentType<FieldProps> | undefined {
  const special: Record<string, ComponentType<FieldProps>> = {
    "Compare.keys": KeysField,
    "Definition.keys": KeysField,
    "Export.table": TableField,
    "Group.aggregates": AggregatesField,
    "Join.how": VennField,
    "Join.keys": KeysField,
    "Load.table": TableField,
    "MapToTarget.table": TableField,
    "Sort.by": SortField,
    "Source.table": TableField,
    "Validate.rules": RulesField,
  };
  return special[`${owner}.${setting}`];
}

/** A parameter can stand for true or false, and is then shown as its text. */
export function isCheckbox(shape: Shape, value: unknown): boolean {
  return shape.kind === "boolean" && typeof value !== "string";
}

/** The controls for a value of any shape, and its problems. */
export function Field(props: FieldProps) {
  const { shape } = props;
  if (shape.kind === "either") return <EitherField {...props} shape={shape} />;
  if (shape.kind === "map") return <MapField {...props} shape={shape} />;
  if (shape.kind === "list" && isCompound(shape)) return <ListField {...props} shape={shape} />;
  if (shape.kind === "group") {
    if (shape.title === "Condition") return <ConditionField {...props} />;
    // A server reads no secret from its environment, so a stored key comes first.
    return <GroupField {...props} shape={shape} main={shape.title === "Secret" ? ["stored"] : undefined} />;
  }
  return (
    <>
      <Control {...props} />
      <Problems path={props.path} />
    </>
  );
}

function Control(props: FieldProps) {
  const { shape, value } = props;
  if (shape.kind === "list") return <PickedList {...props} shape={shape.item} />;
  if (shape.kind === "formula") return <FormulaControl {...props} />;
  if (shape.kind === "code") return <CodeControl {...props} />;
  if (shape.kind === "choice" || shape.kind === "input") return <ChoiceControl {...props} />;
  if (isCheckbox(shape, value)) return <BooleanControl {...props} />;
  return <TextControl {...props} shape={shape.kind === "boolean" ? { kind: "scalar" } : shape} />;
}
