import { Box } from "@mantine/core";
import type { Schemas } from "@/api/client";
import type { Problem } from "@/api/errors";
import { Errors, Loading } from "@/ui";
import { Grid, type GridProps } from "./Grid";
import type { Previewed } from "./usePreview";

/** A step's problem as `Errors` takes it. */
export function placed({ message, hint, step, setting, data }: Schemas["StepProblem"]): Problem {
  const within = step || !setting.length ? "" : `${setting.join(" › ")}: `;
  return { message: within + message, hint, workflow: { file: "", step }, data: data ? { file: data } : null };
}

/** A preview's rows, or why there are none. */
export function PreviewGrid({ preview, ...grid }: { preview: Previewed } & Omit<GridProps, "table" | "stale">) {
  const { table, problems, error, stale } = preview;
  if (table) return <Grid table={table} stale={stale} {...grid} />;
  if (!error && !problems.length) return stale ? <Loading /> : null;
  return (
    <Box p="md" opacity={stale ? 0.5 : 1} style={{ overflow: "auto" }}>
      <Errors error={error ?? problems.map(placed)} />
    </Box>
  );
}
