import type { Schemas } from "@/api/client";
import { type GroupShape, shapeOf } from "@/forms/shapes";
import { capitalised } from "@/ui/format";

export type Kind = Schemas["StepKind"] & { title: string; shape: GroupShape };
export type Kinds = ReadonlyMap<string, Kind>;

export function kindsOf(catalogue: Schemas["StepKind"][]): Kinds {
  const title = (type: string) => (type === "sql" ? "SQL" : capitalised(type));
  return new Map(
    catalogue.map((kind) => {
      const shape = shapeOf(kind.settings_schema) as GroupShape;
      const own = (socket: string) => shape.settings.some(({ name }) => name === socket.split(".")[0]);
      return [kind.type, { ...kind, shape, title: title(kind.type), input_settings: kind.input_settings.filter(own) }];
    }),
  );
}

/** The first paragraph of what the manual says. */
export function briefly(kind: Kind): string {
  return kind.description.split("\n\n")[0] ?? "";
}
