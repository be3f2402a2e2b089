import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import { useComputedColorScheme } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import CodeMirror, { EditorView, type Extension } from "@uiw/react-codemirror";
import { useMemo } from "react";
import classes from "./forms.module.css";

interface Props {
  label: string;
  value: string;
  onChange?: (text: string) => void;
  /** It must stay the same array from one drawing to the next. */
  extensions: Extension[];
  /** `line` grows from one line, `block` from several, and `page` fills its parent. */
  size: "line" | "block" | "page";
  placeholder?: string;
  invalid?: boolean;
  autoFocus?: boolean;
}

const QUIET = {
  foldGutter: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
  autocompletion: false,
  drawSelection: false,
};

const colour = (name: string) => `var(--mantine-color-${name}-text)`;
const COLOURS = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.null, tags.bool], color: colour("violet") },
    { tag: [tags.string, tags.number], color: colour("brand") },
    { tag: tags.propertyName, color: colour("blue") },
    { tag: tags.special(tags.string), color: "inherit" }, // a column's name in quotes
    { tag: tags.comment, color: "var(--mantine-color-dimmed)" },
  ]),
);

/** Tab leaves it, as it does any other field. */
export function CodeEditor({ label, value, onChange, extensions, size, placeholder, invalid, autoFocus }: Props) {
  const dark = useComputedColorScheme() === "dark";
  const all = useMemo(
    () => [
      ...extensions,
      COLOURS,
      EditorView.darkTheme.of(dark),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
    ],
    [extensions, label, dark],
  );
  const setup = useMemo(() => ({ ...QUIET, lineNumbers: size === "page" }), [size]);
  return (
    <CodeMirror
      className={classes.code}
      data-size={size}
      data-invalid={invalid || undefined}
      theme="none"
      value={value}
      onChange={useCallbackRef(onChange)}
      readOnly={!onChange}
      extensions={all}
      basicSetup={setup}
      indentWithTab={false}
      placeholder={placeholder}
      autoFocus={autoFocus}
    />
  );
}
