import { Button, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { useNavigate } from "react-router";
import { client } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, Errors, notify, notifyError, Section } from "@/ui";
import { type ReviewSet, refreshSets, SET, useSetPath } from "../shared";
import { draftOf, settingsOf } from "./draft";
import { PARTS } from "./parts";

export function Settings({ set }: { set: ReviewSet }) {
  const { link } = useSpace();
  const navigate = useNavigate();
  const params = { path: useSetPath(set.code) };
  const [saved, setSaved] = useState(set);
  const [draft, setDraft] = useState(() => draftOf(set));
  const save = useMutation({
    async mutationFn() {
      const { data = saved } = await client.PUT(SET, {
        params,
        body: { ...settingsOf(draft), revision: saved.revision },
      });
      setSaved(data);
      setDraft(draftOf(data));
      notify("Saved.");
      await refreshSets();
    },
  });

  function submit(event: FormEvent) {
    event.preventDefault();
    const gone = saved.definition.columns.filter(({ id }) => !draft.columns.some((column) => column.id === id));
    if (!gone.length) return save.mutate();
    confirm({
      title: `Delete ${gone.map(({ name }) => name).join(", ")}?`,
      message: "The values, their history and their corrections will be deleted for good.",
      action: "Delete and save",
      onConfirm: save.mutateAsync,
    });
  }

  const disable = () =>
    client.PUT(`${SET}/disabled`, { params, body: { disabled: !set.disabled } }).then(refreshSets, notifyError);
  const remove = () =>
    confirm({
      title: `Delete ${set.name}?`,
      message: "Its rows, history, corrections, exceptions and issues will be deleted for good.",
      action: "Delete set",
      onConfirm: () => client.DELETE(SET, { params }).then(() => navigate(link("review"))),
    });

  return (
    <form onSubmit={submit}>
      <Stack gap="lg" maw={1180}>
        {PARTS.map(([title, Part]) => (
          <Section key={title} title={title}>
            <Part set={set} draft={draft} change={(to) => setDraft({ ...draft, ...to })} />
          </Section>
        ))}
        <Errors error={save.error} />
        <Group gap="xs">
          <Button type="submit" loading={save.isPending}>
            Save
          </Button>
          <Button variant="default" ml="auto" onClick={disable}>
            {set.disabled ? "Enable set" : "Disable set"}
          </Button>
          <Button variant="default" c="var(--mantine-color-error)" onClick={remove}>
            Delete set
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
