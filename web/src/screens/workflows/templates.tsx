import { Autocomplete, Select, SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import { api, client, type Schemas } from "@/api/client";
import type { SpacePath } from "./dialogs";

type Answers = Schemas["TemplateAnswers"]["answers"];

export interface Choice {
  name: string;
  answers: Answers;
}

const TEMPLATES = "/api/spaces/{space_id}/workflow-templates";

export async function fill(path: SpacePath, { name, answers }: Choice) {
  return (await client.POST(`${TEMPLATES}/{name}`, { params: { path: { ...path, name } }, body: { answers } })).data;
}

interface Props {
  path: SpacePath;
  choice: Choice | null;
  onChange: (choice: Choice | null) => void;
}

export function TemplateFields({ path, choice, onChange }: Props) {
  const { data: templates = [] } = api.useQuery("get", TEMPLATES, { params: { path } });
  const template = templates.find(({ name }) => name === choice?.name);
  return (
    <>
      <Select
        label="Template"
        placeholder="None: an empty canvas"
        description={template?.summary}
        clearable
        data={templates.map(({ name, title }) => ({ value: name, label: title }))}
        value={choice?.name ?? null}
        onChange={(name) => onChange(name ? { name, answers: {} } : null)}
      />
      {template && choice && (
        <Questions
          path={path}
          questions={template.questions}
          answers={choice.answers}
          onChange={(answers) => onChange({ ...choice, answers })}
        />
      )}
    </>
  );
}

interface QuestionsProps {
  path: SpacePath;
  questions: Schemas["Question"][];
  answers: Answers;
  onChange: (answers: Answers) => void;
}

function Questions({ path, questions, answers, onChange }: QuestionsProps) {
  const { data: tables = [] } = api.useQuery("get", "/api/spaces/{space_id}/queries/tables", { params: { path } });
  const { data: systems = [] } = api.useQuery("get", "/api/spaces/{space_id}/systems", { params: { path } });
  const read = tables.filter(({ name }) => name === answers.main || name === answers.related);
  const names = (things: { name: string }[]) => [...new Set(things.map(({ name }) => name))];
  return (
    <SimpleGrid cols={2} spacing="sm" style={{ alignItems: "start" }}>
      {questions.map(({ name, title, kind, help, required, choices = [] }) => {
        const set = (answer: string | string[] | null) => onChange({ ...answers, [name]: answer ?? "" });
        const answer = answers[name];
        const text = typeof answer === "string" ? answer : "";
        const common = { label: title, description: help || undefined, inputWrapperOrder: ORDER };
        switch (kind) {
          case "columns":
            return (
              <TagsInput
                key={name}
                {...common}
                withAsterisk={required}
                splitChars={[]}
                data={names(read.flatMap(({ columns }) => columns))}
                value={Array.isArray(answer) ? answer : []}
                onChange={set}
              />
            );
          case "choice":
            return <Select key={name} {...common} data={choices} value={text || choices[0]} onChange={set} />;
          case "dataset":
          case "system": {
            const data = names(kind === "system" ? systems : tables.filter((table) => table.kind === "dataset"));
            return <Autocomplete key={name} {...common} required={required} data={data} value={text} onChange={set} />;
          }
          default:
            return (
              <TextInput
                key={name}
                {...common}
                required={required}
                value={text}
                onChange={({ target }) => set(target.value)}
              />
            );
        }
      })}
    </SimpleGrid>
  );
}

const ORDER: ("label" | "input" | "description")[] = ["label", "input", "description"];
