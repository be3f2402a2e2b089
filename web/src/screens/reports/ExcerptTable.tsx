import { useLayoutEffect, useRef } from "react";
import type { Schemas } from "@/api/client";
import { Value } from "@/grid/Value";
import classes from "./panes.module.css";

/** Says at which sides the table goes on, so that each row gets an ellipsis there. */
function markCutEdges(frame: HTMLElement): void {
  frame.toggleAttribute("data-cut-left", frame.scrollLeft > 1);
  frame.toggleAttribute("data-cut-right", frame.scrollWidth - frame.clientWidth - frame.scrollLeft > 1);
}

/** A plain table, since its pane must know how wide it wants to be. */
export function ExcerptTable({ excerpt: { title, columns, rows, numeric = [] } }: { excerpt: Schemas["Excerpt"] }) {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const observer = new ResizeObserver(() => markCutEdges(element));
    for (const one of [element, ...element.children]) observer.observe(one);
    return () => observer.disconnect();
  }, []);
  const look = (index: number) => (numeric[index] ? classes.number : undefined);
  const edge = <td className={classes.edge} aria-hidden />;
  return (
    <div ref={frame} className={classes.frame} onScroll={({ currentTarget }) => markCutEdges(currentTarget)}>
      <table aria-label={title}>
        <thead>
          <tr>
            {edge}
            {columns.map((name, index) => (
              <th key={name} className={look(index)}>
                {name}
              </th>
            ))}
            {edge}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {edge}
              {cells.map((value, index) => (
                <td key={index} className={look(index)}>
                  <Value value={value} />
                </td>
              ))}
              {edge}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
