import type { ReactNode } from "react";

/** A text of the server's, in which backticks mark code and brackets a link to the manual. */
export function Prose({ children }: { children: string }): ReactNode {
  const parts = children.replace(/\[([^\]]+)\]\([./\w-]+\.md[#\w-]*\)/g, "$1").split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
