import { Anchor, Button, Group, Text } from "@mantine/core";
import { IconChecklist, IconPlus } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { capitalised, counted, EmptyState, List, Loaded, number, Page, RelativeTime } from "@/ui";
import { Counts, Pill, SETS } from "./shared";

export function SetsPage() {
  const { path, link, may } = useSpace();
  const navigate = useNavigate();
  const sets = api.useQuery("get", SETS, { params: { path } });
  const create = may("designer") && (
    <Button component={Link} to={link("review/new-set")} leftSection={<IconPlus size={15} />}>
      New review set
    </Button>
  );
  return (
    <Page title="Review" actions={create}>
      <Loaded query={sets}>
        {(all) => (
          <List
            rows={all}
            name={(set) => set.name}
            empty={
              <EmptyState icon={IconChecklist} title="Nothing to review">
                {may("designer")
                  ? "Put a Send to review step after the failing rows of a Validate step. Its first run creates a set from the step's columns."
                  : "You see a review set here once its admin has given you a role in it."}
              </EmptyState>
            }
            columns={[
              {
                title: "Name",
                cell: ({ code, name, description, disabled }) => (
                  <>
                    <Group gap="xs">
                      <Anchor component={Link} to={link(`review/${code}`)} fw={500}>
                        {name}
                      </Anchor>
                      {disabled && <Pill status="disabled" />}
                    </Group>
                    <Text size="xs" c="dimmed" lineClamp={1}>
                      {description}
                    </Text>
                  </>
                ),
              },
              { title: "Rows", width: 340, cell: ({ counts }) => <Counts counts={counts} /> },
              {
                title: "Batches",
                align: "right",
                width: 80,
                cell: ({ batches }) => batches !== null && number(batches),
              },
              {
                title: "Open issues",
                align: "right",
                width: 100,
                cell: (set) => !!set.open_issues && number(set.open_issues),
              },
              {
                title: "Last load",
                width: 220,
                cell: ({ last_load, last_load_rows }) =>
                  last_load && (
                    <>
                      {counted(last_load_rows ?? 0, "row")}, <RelativeTime time={last_load} />
                    </>
                  ),
              },
              { title: "Your role", width: 90, cell: ({ role }) => capitalised(role) },
            ]}
            actions={({ code, role }) => [
              role === "admin" && { label: "Configure", onClick: () => navigate(link(`review/${code}?tab=settings`)) },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
