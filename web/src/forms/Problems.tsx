import type { ReactNode } from "react";
import { isWithin, type StepProblem, useSurroundings } from "./context";
import classes from "./forms.module.css";
import type { Path } from "./values";

/** A text of the server's, in which backticks mark code and brackets a link to the manual. */
export function Prose({ children }: { children: string }): ReactNode {
  const parts = children.replace(/\[([^\]]+)\]\([./\w-]+\.md[#\w-]*\)/g, "$1").split("`");
  return parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function ProblemText({ problem }: { problem: StepProblem }) {
  return (
    <div className={classes.problem} role="alert">
      {problem.data && `${problem.data}: `}
      <Prose>{problem.message}</Prose>{" "}
      <span className={classes.remedy}>
        <Prose>{problem.hint ?? ""}</Prose>
      </span>
    </div>
  );
}

/** The problems at or within a setting, except those of the parts that show their own. */
export function Problems({ path, except = [] }: { path: Path; except?: Path }) {
  return useSurroundings()
    .problems.filter((problem) => isWithin(problem, path) && !except.some((key) => isWithin(problem, [...path, key])))
    .map((problem, index) => <ProblemText key={index} problem={problem} />);
}
