import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import { createContext, use } from "react";
import { TagChip, TypeChip } from "@/ui";
import classes from "./Grid.module.css";
import { type Column, isNumeric } from "./table";

export interface Sort {
  column: string;
  descending: boolean;
}

export const SortContext = createContext<Sort | undefined>(undefined);

export function Header({ shown }: { shown: Column }) {
  const sort = use(SortContext);
  const Arrow = sort?.descending ? IconArrowDown : IconArrowUp;
  return (
    <div className={classes.header} data-numeric={isNumeric(shown) || undefined}>
      <div className={classes.name} title={shown.name}>
        <span>{shown.name}</span>
        {sort?.column === shown.name && (
          <Arrow size={14} role="img" aria-label={sort.descending ? "descending" : "ascending"} />
        )}
      </div>
      <div className={classes.chips}>
        {shown.type && <TypeChip type={shown.type} />}
        {shown.tags?.map((tag) => (
          <TagChip key={tag} tag={tag} />
        ))}
      </div>
    </div>
  );
}
