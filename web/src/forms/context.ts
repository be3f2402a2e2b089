import { createContext, use } from "react";
import type { Schemas } from "@/api/client";
import type { Shape } from "./shapes";
import type { Mapping, Maybe, Path } from "./values";

export type Heading = Schemas["Heading"];
export type StepProblem = Schemas["StepProblem"];

/** What the fields of a step's form can know about their surroundings. */
export interface Surroundings {
  settings: Mapping;
  /** The columns that a field can name. */
  columns: Heading[];
  /** Those of the two tables that a key pairs. */
  sides: [Heading[], Heading[]];
  columnsAt: (reference: Maybe) => Heading[];
  /** The ports that can be an input. */
  inputs: string[];
  parameters: string[];
  problems: StepProblem[];
  /** The workflow, and the port whose rows the step takes. */
  rows?: { document: string; parameters: Record<string, string>; port: string };
}

export const FormContext = createContext<Surroundings | null>(null);

export function useSurroundings(): Surroundings {
  return use(FormContext) as Surroundings;
}

export interface FieldProps<Kind extends Shape = Shape> {
  shape: Kind;
  value: Maybe;
  /** `undefined` leaves the setting out. */
  onChange: (value: Maybe) => void;
  /** Within the step. */
  path: Path;
  label: string;
  /** What holds if it is left out. */
  fallback?: unknown;
}

export function isWithin({ setting }: StepProblem, path: Path): boolean {
  return path.every((key, index) => setting[index] === key);
}

export function useInvalid(path: Path): boolean {
  return useSurroundings().problems.some((problem) => isWithin(problem, path));
}
