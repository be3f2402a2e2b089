import { Anchor, Checkbox, Group, SegmentedControl, Text, Textarea, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconFlag, IconSearch } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { useSession } from "@/app/session";
import { counted, DialogForm, EmptyState, List, Loaded, openDialog, RelativeTime } from "@/ui";
import {
  endOf,
  hasRole,
  keyText,
  LIST_ROWS,
  Pager,
  Pill,
  type ReviewSet,
  refreshSets,
  SET,
  UntilField,
  useSetPath,
} from "./shared";

type Issue = Schemas["ReviewIssue"];
type Params = { path: { space_id: number; code: string; id: number } };

const VIEWS: Record<string, Issue["status"][]> = { Open: ["open", "reopened"], Fixed: ["fixed"] };

function Discussion({ issue, params, readOnly }: { issue: Issue; params: Params; readOnly: boolean }) {
  const [owner, setOwner] = useState(issue.owner ?? "");
  const [text, setText] = useState("");
  async function save() {
    if (owner !== (issue.owner ?? "")) await client.PUT(`${SET}/issues/{id}/owner`, { params, body: { owner } });
    if (text.trim()) await client.POST(`${SET}/issues/{id}/comments`, { params, body: { text } });
    await refreshSets();
  }
  return (
    <DialogForm action={readOnly ? "Close" : "Save"} onSubmit={save}>
      <Text>{issue.message}</Text>
      <TextInput label="Owner" value={owner} readOnly={readOnly} onChange={(event) => setOwner(event.target.value)} />
      {issue.comments.map(({ by, time, text }) => (
        <div key={time + by}>
          <Text size="xs" c="dimmed">
            {by}, <RelativeTime time={time} />
          </Text>
          <Text style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>{text}</Text>
        </div>
      ))}
      {!readOnly && (
        <Textarea
          label="Comment"
          data-autofocus
          autosize
          minRows={2}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
    </DialogForm>
  );
}

function Acceptance({ params }: { params: Params }) {
  const [reason, setReason] = useState("");
  const [day, setDay] = useState("");
  const accept = () =>
    client.POST(`${SET}/issues/{id}/exception`, { params, body: { reason, until: endOf(day) } }).then(refreshSets);
  return (
    <DialogForm action="Accept" onSubmit={accept}>
      <TextInput
        label="Reason"
        required
        data-autofocus
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      <UntilField label="Until" required value={day} onChange={setDay} />
    </DialogForm>
  );
}

export function Issues({ set }: { set: ReviewSet }) {
  const path = useSetPath(set.code);
  const me = useSession().data?.user?.name;
  const [asked, setAsked] = useState({ view: "Open", search: "", mine: false, offset: 0 });
  const [search] = useDebouncedValue(asked.search, 250);
  const ask = (change: Partial<typeof asked>) => setAsked({ ...asked, offset: 0, ...change });
  const body = {
    statuses: VIEWS[asked.view],
    search,
    owner: asked.mine ? me : null,
    offset: asked.offset,
    limit: LIST_ROWS,
  };
  const query = api.useQuery(
    "post",
    `${SET}/issues`,
    { params: { path }, body },
    { placeholderData: keepPreviousData },
  );
  const params = ({ id }: Issue) => ({ path: { ...path, id } });
  const title = ({ key, rule }: Issue) => `${keyText(key)}: ${rule}`;
  const discuss = (issue: Issue) =>
    openDialog(title(issue), <Discussion issue={issue} params={params(issue)} readOnly={!hasRole(set, "editor")} />);

  return (
    <>
      <Group gap="sm">
        <SegmentedControl data={Object.keys(VIEWS)} value={asked.view} onChange={(view) => ask({ view })} />
        <TextInput
          aria-label="Search issues"
          placeholder="Search"
          leftSection={<IconSearch size={14} />}
          value={asked.search}
          onChange={(event) => ask({ search: event.target.value })}
        />
        <Checkbox label="Mine" checked={asked.mine} onChange={(event) => ask({ mine: event.target.checked })} />
        <Text c="dimmed" ml="auto">
          {query.data && counted(query.data.total, "issue")}
        </Text>
      </Group>
      <Loaded query={query}>
        {({ issues }) => (
          <>
            <List
              rows={issues}
              name={title}
              empty={
                <EmptyState icon={IconFlag} title="No such issues">
                  A Record issues step keeps one for each key and failed rule, and follows it from run to run.
                </EmptyState>
              }
              columns={[
                {
                  title: "Key",
                  cell: (issue) => (
                    <Anchor component="button" fw={500} ta="left" onClick={() => discuss(issue)}>
                      {keyText(issue.key)}
                    </Anchor>
                  ),
                },
                { title: "Rule", cell: ({ rule, message }) => <span title={message}>{rule}</span> },
                {
                  title: "Status",
                  cell: ({ status, accepted }) => (
                    <Group gap={4}>
                      <Pill status={status} />
                      {accepted && <Pill status="accepted" />}
                    </Group>
                  ),
                },
                { title: "Owner", cell: ({ owner }) => owner },
                { title: "Comments", align: "right", width: 90, cell: ({ comments }) => comments.length || "" },
                { title: "First seen", width: 130, cell: ({ first_seen }) => <RelativeTime time={first_seen} /> },
                { title: "Last seen", width: 130, cell: ({ last_seen }) => <RelativeTime time={last_seen} /> },
              ]}
              actions={(issue) => [
                { label: "Owner and comments", onClick: () => discuss(issue) },
                hasRole(set, "approver") && {
                  label: "Accept as an exception",
                  onClick: () => openDialog(title(issue), <Acceptance params={params(issue)} />),
                },
              ]}
            />
            <Pager offset={asked.offset} shown={issues.length} onChange={(offset) => ask({ offset })} />
          </>
        )}
      </Loaded>
    </>
  );
}
