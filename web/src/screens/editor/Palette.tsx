import { Kbd, Text, TextInput, ThemeIcon, UnstyledButton } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { Fragment, type KeyboardEvent, memo, useState } from "react";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import classes from "./Editor.module.css";
import { briefly, type Kind, type Kinds } from "./kinds";
import { lookOf } from "./looks";
import { type NewStep, useEditor } from "./useEditor";
import { focus } from "./useShortcuts";

export const DRAGGED = "application/x-siftwell-step";
const DATASETS_AT_FIRST = 5;

interface Offer {
  heading: string;
  label: string;
  kind: Kind;
  step: NewStep;
  /** Where to look for a search, from the best place to the worst. */
  texts: string[];
}

function useOffers(kinds: Kinds, search: string): Offer[] {
  const { data = [], isPending } = api.useQuery("get", "/api/spaces/{space_id}/datasets", {
    params: { path: useSpace().path },
  });
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const datasets = data.slice(0, words.length ? undefined : DATASETS_AT_FIRST).map(({ name }) => ({
    heading: "Datasets",
    label: name,
    kind: kinds.get("source") as Kind,
    step: { type: "source", name: name.replace(/[^\p{L}\p{N}]+/gu, "_"), settings: { dataset: name } },
    texts: [name],
  }));
  const steps = [...kinds.values()].map((kind) => ({
    heading: kind.family,
    label: kind.title,
    kind,
    step: { type: kind.type, name: kind.type },
    texts: [kind.title, kind.synonyms, briefly(kind)],
  }));
  if (!words.length) return isPending ? [] : [...datasets, ...steps]; // nothing may move under the pointer
  const hasAll = (text: string) => words.every((word) => ` ${text.toLowerCase()}`.includes(` ${word}`));
  const rank = ({ label, texts }: Offer) => {
    if (label.toLowerCase() === words.join(" ")) return 0;
    const place = texts.findIndex(hasAll);
    return place >= 0 ? place + 1 : words.every((word) => label.toLowerCase().includes(word)) ? 9 : -1;
  };
  return [...steps, ...datasets]
    .filter((offer) => rank(offer) >= 0)
    .sort((one, other) => rank(one) - rank(other))
    .map((offer) => ({ ...offer, heading: "" }));
}

export function Palette() {
  const { kinds, add } = useEditor();
  return <Offers kinds={kinds} add={useCallbackRef(add)} />;
}

const Offers = memo(function Offers({ kinds, add }: { kinds: Kinds; add: (step: NewStep) => void }) {
  const [search, setSearch] = useState("");
  const [active, setActive] = useState(0);
  const offers = useOffers(kinds, search);

  function find(text: string) {
    setSearch(text);
    setActive(0);
  }

  function take(offer: Offer) {
    add(offer.step);
    find("");
    focus("step-settings");
  }

  function onKeyDown(event: KeyboardEvent) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && offers.length) {
      event.preventDefault();
      const next = (active + move + offers.length) % offers.length;
      setActive(next);
      document.getElementById(`offer-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && offers[active]) take(offers[active]);
    else if (event.key === "Escape") find("");
  }

  return (
    <section className={classes.palette} aria-label="Palette">
      <TextInput
        id="step-search"
        m={8}
        role="combobox"
        aria-label="Find a step"
        aria-expanded
        aria-controls="offers"
        aria-activedescendant={`offer-${active}`}
        autoComplete="off"
        placeholder="Find a step"
        leftSection={<IconSearch size={14} />}
        rightSection={<Kbd size="xs">/</Kbd>}
        value={search}
        onChange={({ target }) => find(target.value)}
        onKeyDown={onKeyDown}
      />
      <div className={classes.offers} id="offers" role="listbox" aria-label="Steps" tabIndex={-1}>
        {offers.map((offer, index) => {
          const { Picture, color } = lookOf(offer.kind);
          return (
            <Fragment key={index}>
              {offer.heading && offer.heading !== offers[index - 1]?.heading && (
                <div className={classes.family}>{offer.heading}</div>
              )}
              <UnstyledButton
                component="div"
                id={`offer-${index}`}
                role="option"
                aria-selected={index === active}
                className={classes.offer}
                title={offer.step.settings ? `Read ${offer.label}` : briefly(offer.kind).replaceAll("`", "")}
                draggable
                onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED, JSON.stringify(offer.step))}
                onClick={() => take(offer)}
              >
                <ThemeIcon variant="light" color={color} size={20}>
                  <Picture size={13} />
                </ThemeIcon>
                <span>{offer.label}</span>
              </UnstyledButton>
            </Fragment>
          );
        })}
        {search && !offers.length && (
          <Text c="dimmed" p={6}>
            No step goes by that. Transform and SQL can do most things.
          </Text>
        )}
      </div>
    </section>
  );
});
