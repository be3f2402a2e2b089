import { Button, Group, Stack, Stepper } from "@mantine/core";
import { type FormEvent, useState } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { Errors, Page } from "@/ui";
import { SETS } from "../shared";
import { emptyDraft, settingsOf } from "./draft";
import { PARTS } from "./parts";

export function Wizard() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const [draft, setDraft] = useState(emptyDraft);
  const [step, setStep] = useState(0);
  const create = api.useMutation("post", SETS, { onSuccess: ({ code }) => navigate(link(`review/${code}`)) });
  const last = step === PARTS.length - 1;

  function submit(event: FormEvent) {
    event.preventDefault();
    if (last) create.mutate({ params: { path }, body: settingsOf(draft) });
    else setStep(step + 1);
  }

  return (
    <Page title="New review set" parents={[{ label: "Review", to: link("review") }]}>
      <form onSubmit={submit}>
        <Stack maw={1180}>
          <Stepper size="xs" active={step} onStepClick={setStep} allowNextStepsSelect={false}>
            {PARTS.map(([title, Part]) => (
              <Stepper.Step key={title} label={title}>
                <Part draft={draft} change={(to) => setDraft({ ...draft, ...to })} />
              </Stepper.Step>
            ))}
          </Stepper>
          <Errors error={create.error} />
          <Group gap="xs">
            <Button variant="default" disabled={!step} onClick={() => setStep(step - 1)}>
              Back
            </Button>
            <Button type="submit" loading={create.isPending}>
              {last ? "Create" : "Next"}
            </Button>
          </Group>
        </Stack>
      </form>
    </Page>
  );
}
