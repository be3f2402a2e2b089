import { CloseButton, Text, Tooltip } from "@mantine/core";
import { type Action, carriesTheRest, changesOf, described, without } from "./actions";
import classes from "./Explore.module.css";

interface Props {
  actions: Action[];
  hint?: boolean;
  onChange: (actions: Action[]) => void;
}

/** What the user did, in order. */
export function Trail({ actions, hint = true, onChange }: Props) {
  return (
    <ol className={classes.trail} aria-label="What you did">
      {actions.map((action, index) => (
        <li key={index} className={classes.action} title={described(action)}>
          <Text truncate>{described(action)}</Text>
          <Tooltip label={carriesTheRest(action) && action !== actions.at(-1) ? "Undo, with all that follows" : "Undo"}>
            <CloseButton
              size="sm"
              c="inherit"
              variant="transparent"
              aria-label={`Undo: ${described(action)}`}
              onClick={() => onChange(without(actions, action))}
            />
          </Tooltip>
        </li>
      ))}
      {hint && !actions.length && (
        <Text component="li" c="dimmed">
          Right-click a value to keep or remove its rows. Click a heading to sort.
        </Text>
      )}
      {hint && changesOf(actions).some(({ kind }) => kind === "group") && (
        <Text component="li" c="dimmed" ml={6}>
          Double-click a group to see its rows.
        </Text>
      )}
    </ol>
  );
}
