import { Alert, Button, Group, Modal, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconAlertCircle } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { useBlocker, useNavigate } from "react-router";
import { problemsOf } from "@/api/errors";
import { useSpace } from "@/app/session";
import { Errors, Prose } from "@/ui";
import { addressOf, askForName } from "../workflows/dialogs";
import { editOf } from "./useDraft";
import { useEditor } from "./useEditor";

/** Says why changes are not saved, and keeps them from being lost on the way to another page. */
export function Unsaved({ typing, onReopen }: { typing: boolean; onReopen: () => void }) {
  const { draft } = useEditor();
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const copied = useRef(false);
  const [asking, setAsking] = useState(false);
  const blocker = useBlocker(() => (draft.unsaved || typing) && !copied.current);
  const { save } = draft;
  useWindowEvent("beforeunload", (event) => (draft.unsaved || typing) && event.preventDefault());

  useEffect(() => {
    if (blocker.state !== "blocked" || asking) return;
    if (typing) setAsking(true);
    else save().then(blocker.proceed, () => setAsking(true));
  }, [blocker, asking, typing, save]);

  function stay() {
    blocker.reset?.();
    setAsking(false);
  }

  function keepCopy() {
    const copy = { name: `${draft.name} (copy)`, folder: draft.folder, ...editOf(draft) };
    askForName("Keep your changes as a copy", path, copy, (name) => {
      copied.current = true;
      return navigate(link(addressOf(name)));
    });
  }

  const [problem] = problemsOf(draft.error);
  return (
    <>
      {problem && (
        <Alert
          color="red"
          radius={0}
          py={6}
          flex="none"
          icon={<IconAlertCircle size={18} />}
          styles={{ wrapper: { alignItems: "center" } }}
        >
          <Group wrap="nowrap" gap="xs">
            <Text flex={1}>
              {problem.workflow?.step && `Step ${problem.workflow.step}: `}
              <Prose>{`${problem.message} ${problem.hint ?? ""}`}</Prose>
            </Text>
            {draft.stale ? (
              <>
                <Button variant="default" onClick={onReopen}>
                  Drop mine and open theirs
                </Button>
                <Button onClick={keepCopy}>Keep mine as a copy</Button>
              </>
            ) : (
              <Button variant="default" onClick={() => save().catch(() => {})}>
                Try again
              </Button>
            )}
          </Group>
        </Alert>
      )}
      <Modal opened={asking && blocker.state === "blocked"} title="Your changes are not saved" onClose={stay}>
        <Errors error={draft.error} />
        {typing && <Text>The YAML that you typed has not been taken yet.</Text>}
        <Group justify="end" gap="xs" mt="md">
          <Button variant="default" onClick={blocker.proceed}>
            Leave without them
          </Button>
          <Button onClick={stay}>Stay</Button>
        </Group>
      </Modal>
    </>
  );
}
