import { Button, Divider, Text } from "@mantine/core";
import { useHotkeys, useSessionStorage } from "@mantine/hooks";
import { IconPlayerPlay, IconTerminal2 } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { useSearchParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { EmptyState, Errors, notifyError, Page } from "@/ui";
import { Result } from "./Result";
import { Side } from "./Side";
import classes from "./Sql.module.css";
import { SqlEditor } from "./SqlEditor";

const NONE: Schemas["QueryTable"][] = [];

export function SqlPage() {
  const { space, path } = useSpace();
  const [search, setSearch] = useSearchParams();
  const [text, setText] = useSessionStorage({
    key: `query ${space.id}`,
    defaultValue: "",
    getInitialValueInEffect: false,
  });
  const [current, setCurrent] = useState<number>();
  const { data: tables = NONE, error } = api.useQuery("get", "/api/spaces/{space_id}/queries/tables", {
    params: { path },
  });
  const start = api.useMutation("post", "/api/spaces/{space_id}/queries", {
    onSuccess: ({ id }) => setCurrent(id),
    onError: notifyError,
  });
  const run = () => text.trim() && !start.isPending && start.mutate({ params: { path }, body: { query: text } });
  useHotkeys([["mod+Enter", run]], [], true);

  const starter = tables.find(({ name }) => name === search.get("dataset"))?.starter;
  useEffect(() => {
    if (!starter) return;
    setText(starter);
    setSearch({}, { replace: true });
  }, [starter, setText, setSearch]);

  return (
    <Page
      fill
      title="SQL"
      detail={<Text>Read-only, in DuckDB's dialect</Text>}
      actions={
        <Button
          leftSection={<IconPlayerPlay size={15} />}
          disabled={!text.trim()}
          loading={start.isPending}
          onClick={run}
        >
          Run
        </Button>
      }
    >
      <div className={classes.panels}>
        <div className={classes.work}>
          <Errors error={error} m="md" />
          <SqlEditor text={text} tables={tables} onChange={setText} />
          {current ? (
            <Result key={current} id={current} />
          ) : (
            <>
              <Divider color="var(--sw-line)" />
              <EmptyState icon={IconTerminal2} title="Ask this space's datasets and views">
                Pick a table for a first query, or write your own. Ctrl+Enter, or ⌘+Enter, runs it.
              </EmptyState>
            </>
          )}
        </div>
        <Side
          tables={tables}
          current={current}
          onTable={(table) => setText(table.starter)}
          onPast={({ id, query }) => {
            setText(query);
            setCurrent(id);
          }}
        />
      </div>
    </Page>
  );
}
