/** A flag for each of a task's fields, as `TASK_FIELDS` describes them. */
import { mapTaskFields, type TaskField } from "@handback/protocol/tasks/fields";
import { Option } from "commander";
import { z } from "zod";

/** What other commands call the same thing, or what fits a flag that is given once for each. */
const ALIASES: Partial<Record<TaskField, string>> = { done_by: "agent", labels: "label" };

/** Any other list's entries hold no comma, so one flag may give several. */
const SENTENCE_LISTS: readonly TaskField[] = ["done_when"];

function flagFor(name: TaskField, schema: z.ZodType): Option {
  const isList = schema instanceof z.ZodArray;
  const help = [
    schema.description,
    schema instanceof z.ZodEnum && `One of: ${schema.options.join(", ")}.`,
    isList && "Give it once for each.",
    name === "description" && "With -, it is read from standard input.",
  ];
  const alias = ALIASES[name] ? `--${ALIASES[name]}, ` : "";
  const option = new Option(`${alias}--${name.replaceAll("_", "-")} <value>`, help.filter(Boolean).join(" "));
  if (!isList) return option;
  return option.argParser((typed: string, earlier: string[] | undefined) => {
    const entries = SENTENCE_LISTS.includes(name) ? [typed] : typed.split(",");
    return [...(earlier ?? []), ...entries.filter((entry) => entry.trim() !== "")];
  });
}

/** By field. */
export const TASK_FLAGS: Record<string, Option> = mapTaskFields((name, { schema, isForPeople }) =>
  isForPeople ? undefined : flagFor(name, schema),
);
