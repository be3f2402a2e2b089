import { Button, SegmentedControl, Select } from "@mantine/core";
import { IconShieldCheck } from "@tabler/icons-react";
import { useMemo, useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { EmptyState, Loaded, Page } from "@/ui";
import { Trends } from "./Trends";

const PERIODS = [
  { value: "7", label: "Week" },
  { value: "31", label: "Month" },
  { value: "92", label: "Quarter" },
  { value: "366", label: "Year" },
];

export function QualityPage() {
  const { path, link } = useSpace();
  const [days, setDays] = useState("92");
  const [workflow, setWorkflow] = useState<string | null>(null);
  const query = api.useQuery("get", "/api/spaces/{space_id}/quality", {
    params: { path, query: { days: Number(days) } },
  });
  const steps = useMemo(() => {
    const found = new Map<string, Schemas["Series"][]>();
    for (const one of query.data ?? []) {
      const key = JSON.stringify([one.workflow, one.step]);
      if (!workflow || one.workflow === workflow) found.set(key, [...(found.get(key) ?? []), one]);
    }
    return [...found];
  }, [query.data, workflow]);
  const start = (
    <Button component={Link} to={link("datasets")}>
      Go to datasets
    </Button>
  );
  return (
    <Page
      title="Quality"
      actions={
        <>
          <SegmentedControl data={PERIODS} value={days} onChange={setDays} aria-label="Period" />
          <Select
            aria-label="Workflow"
            placeholder="All workflows"
            data={[...new Set(query.data?.map((one) => one.workflow))]}
            value={workflow}
            onChange={setWorkflow}
            searchable
            clearable
            w={240}
          />
        </>
      }
    >
      <Loaded query={query}>
        {() =>
          steps.length ? (
            steps.map(([key, series]) => <Trends key={key} series={series} />)
          ) : (
            <EmptyState icon={IconShieldCheck} title="No rules were checked in this period" action={start}>
              Each run of a workflow with rules adds its scores here. To begin, explore a dataset, check the suggested
              rules and save them as a workflow.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}
