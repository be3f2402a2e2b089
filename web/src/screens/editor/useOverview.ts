import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import type { StepProblem } from "@/forms/context";

type Overview = Schemas["Overview"];

export interface Asked {
  document: string;
  parameters: Record<string, string>;
  name: string;
}

function useSurvey(asked: Asked, count: boolean, pause: number, enabled: boolean) {
  const { path } = useSpace();
  const [settled] = useDebouncedValue(asked, pause);
  const query = api.useQuery(
    "post",
    "/api/spaces/{space_id}/previews/steps",
    { params: { path }, body: { ...settled, count } },
    {
      enabled: enabled && settled === asked,
      placeholderData: keepPreviousData,
      gcTime: 0,
      refetchOnWindowFocus: false,
    },
  );
  return {
    data: query.data,
    error: query.error,
    current: settled === asked && query.isSuccess && !query.isPlaceholderData,
  };
}

function forStudio(problem: StepProblem): StepProblem {
  const isForTerminal = problem.hint?.includes("--set ");
  return isForTerminal ? { ...problem, hint: "Under Parameters, give it a default or a value for previews." } : problem;
}

/** Counting leaves out the actions, so their problems are known only to the quick survey. */
function problemsIn(best: Overview | undefined, quick: Overview | undefined): StepProblem[] {
  if (!best) return [];
  const isLeftOut = (step: string | null) =>
    step !== null &&
    !Object.keys(best.steps[step]?.ports ?? {}).length &&
    !best.problems.some((one) => one.step === step);
  return [...best.problems, ...(quick?.problems ?? []).filter(({ step }) => isLeftOut(step))];
}

/** Captions, columns and problems follow each edit. Row counts take longer, so they wait for a pause. */
export function useOverview(asked: Asked, hasSteps: boolean) {
  const quick = useSurvey(asked, false, 120, hasSteps);
  const full = useSurvey(asked, true, 700, hasSteps);
  const best = hasSteps ? (full.current ? full : quick).data : undefined;
  return useMemo(
    () => ({
      steps: new Map(Object.entries(best?.steps ?? {})),
      problems: problemsIn(best, quick.current ? quick.data : undefined).map(forStudio),
      counted: new Map(Object.entries(full.data?.steps ?? {})),
      countsAreStale: !full.current,
      error: quick.error,
    }),
    [best, full.data, full.current, quick.data, quick.current, quick.error],
  );
}
