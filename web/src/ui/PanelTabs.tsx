import { Tabs } from "@mantine/core";
import type { ComponentType } from "react";
import { useSearchParams } from "react-router";

interface Props<Given> {
  panels: Record<string, ComponentType<Given>>;
  /** The tab that is open unless the address names another. */
  first: string;
  given: Given;
}

/** A tab for each panel, by its title. The open one is kept in the address. */
export function PanelTabs<Given extends object>({ panels, first, given }: Props<Given>) {
  const [search, setSearch] = useSearchParams();
  return (
    <Tabs
      value={search.get("tab") ?? first}
      onChange={(tab) => tab && setSearch({ tab }, { replace: true })}
      keepMounted={false}
      mt={-8}
    >
      <Tabs.List mb="md">
        {Object.keys(panels).map((title) => (
          <Tabs.Tab key={title} value={title.toLowerCase()}>
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {Object.entries(panels).map(([title, Panel]) => (
        <Tabs.Panel key={title} value={title.toLowerCase()}>
          <Panel {...given} />
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
