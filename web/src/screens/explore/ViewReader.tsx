import { client } from "@/api/client";
import { useSpace } from "@/app/session";
import { DownloadMenu, type Format, PreviewGrid, useViewRows } from "@/grid";
import { Page } from "@/ui";
import type { Action } from "./actions";
import classes from "./Explore.module.css";
import { PickItems } from "./menus";
import { Size } from "./Size";
import { Trail } from "./Trail";
import { usePlace } from "./usePlace";

function arrangementOf(actions: Action[]) {
  const filters = actions.flatMap((action) => {
    if (action.kind !== "keep" && action.kind !== "remove") return [];
    const values = action.test.conditions.map(({ value }) => (value === undefined ? null : String(value)));
    return { column: action.test.column, values, keep: action.kind === "keep" };
  });
  const sorts = actions.filter((action) => action.kind === "sort");
  return { filters, sort: sorts.toReversed().map(({ column, descending }) => ({ column, descending })) };
}

/** A view as a consumer has it: to sort, pick rows of and download. */
export function ViewReader({ name }: { name: string }) {
  const { path, link } = useSpace();
  const { actions, go, act, sorting } = usePlace();
  const body = arrangementOf(actions);
  const preview = useViewRows(name, body);
  const fetchFile = (format: Format) =>
    client.POST("/api/spaces/{space_id}/views/{name}/download", {
      params: { path: { ...path, name }, query: { format } },
      body,
      parseAs: "blob",
    });
  return (
    <Page
      fill
      title={name}
      parents={[{ label: "Views", to: link("views") }]}
      detail={<Size preview={preview} />}
      actions={<DownloadMenu name={name} fetchFile={fetchFile} disabled={!preview.table} />}
    >
      <div className={classes.bar}>
        <Trail actions={actions} onChange={(left) => go({ actions: left })} />
      </div>
      <PreviewGrid preview={preview} {...sorting} cellMenu={(cell) => <PickItems cell={cell} onAction={act} />} />
    </Page>
  );
}
