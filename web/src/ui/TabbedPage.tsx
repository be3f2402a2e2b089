import { Tabs } from "@mantine/core";
import type { ComponentType } from "react";
import { useNavigate, useParams } from "react-router";
import { Page } from "./Page";

interface Props {
  title: string;
  /** The page's address. Its route ends in `:tab?`. */
  base: string;
  tabs: { value: string; title: string; Panel: ComponentType }[];
}

export function TabbedPage({ title, base, tabs }: Props) {
  const navigate = useNavigate();
  const { tab } = useParams();
  const shown = tabs.find(({ value }) => value === tab) ?? tabs[0];
  return (
    <Page title={title}>
      {shown && (
        <Tabs value={shown.value} onChange={(chosen) => navigate(`${base}/${chosen}`)} mt={-8}>
          <Tabs.List mb="md">
            {tabs.map(({ value, title }) => (
              <Tabs.Tab key={value} value={value}>
                {title}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          <Tabs.Panel value={shown.value}>
            <shown.Panel />
          </Tabs.Panel>
        </Tabs>
      )}
    </Page>
  );
}
