import { Prose } from "@/ui";
import { isWithin, type StepProblem, useSurroundings } from "./context";
import classes from "./forms.module.css";
import type { Path } from "./values";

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
