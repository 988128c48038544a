// People are refused in the words of the page. Only agents read the names of tools and parameters.
import { readdirSync, readFileSync } from "node:fs";
import { parseInput } from "@handback/protocol/input";
import { TOOL_NAMES } from "@handback/protocol/tools/catalogue";
import { parseAst } from "vite";
import { expect, test } from "vitest";
import { writtenTask } from "../../apps/cloud/src/core/tasks/create-task.ts";
import { noSuchTask } from "../../apps/cloud/src/core/tasks/find-task.ts";
import { explainError } from "../../apps/cloud/src/gateway/sockets.ts";
import { explain } from "../../apps/cloud/src/ui/browser/use-attempt.ts";
import { FORM_FIELDS, TASK_CONTROLS } from "../../apps/cloud/src/ui/tasks/task-controls.ts";
import { unsuccessful } from "../../apps/relay/src/policy/job-runner.ts";

const SOURCES = ["apps/cloud/src", "apps/relay/src", "packages/protocol/src"];

/** Only agents read the sentences in these that name a tool. */
const FOR_AGENTS_ONLY = [
  "apps/cloud/src/mcp/",
  "apps/cloud/src/core/reports/attach-image.ts",
  "apps/cloud/src/core/reports/uploads.ts",
  "apps/cloud/src/core/sessions/report-progress.ts",
  "apps/cloud/src/core/sessions/request-start.ts",
  "apps/cloud/src/core/tasks/list-tasks.ts",
  "apps/relay/src/keeper/relay-connection.ts",
  "apps/relay/src/launches/cloud-message.ts",
  "apps/relay/src/mcp/",
  "apps/relay/src/opinions/assignment.ts",
  "apps/relay/src/opinions/check-opinion.ts",
  "packages/protocol/src/reports/hand-back.ts",
  "packages/protocol/src/sessions/questions.ts",
  "packages/protocol/src/tools/",
];

const TOOL_IN_A_SENTENCE = new RegExp(`[ \`](${TOOL_NAMES.join("|")})\\b|\\b(${TOOL_NAMES.join("|")}) `);

/** The strings of a syntax tree, less those in a property or a variable that is named as being for agents. */
function wordsForPeople(node): string[] {
  if (typeof node !== "object" || node === null) return [];
  if (["hint", "instead"].includes((node.key ?? node.id)?.name)) return [];
  if (node.type === "TemplateElement") return [node.value.cooked];
  if (node.type === "Literal") return [String(node.value)];
  return Object.values(node).flatMap(wordsForPeople);
}

function toolsNamedIn(source: string, lang = "ts"): string[] {
  return wordsForPeople(parseAst(source, { lang })).filter((words) => TOOL_IN_A_SENTENCE.test(words));
}

test("the check finds a tool's name in a refusal's words, and not in its hint", () => {
  expect(toolsNamedIn('const mend = "Call list_tasks."; new Refusal("refused", "No. " + mend)')).toHaveLength(1);
  expect(toolsNamedIn('new Refusal("refused", "No.", { hint: "Call list_tasks." })')).toEqual([]);
});

test("a refusal names a tool only in its `hint` or `instead`, which people are not shown", () => {
  const files = SOURCES.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .filter((file) => !FOR_AGENTS_ONLY.some((start) => file.startsWith(start)));
  const found = files.flatMap((file) => {
    const source = readFileSync(file, "utf8");
    const named = source.includes("new Refusal(") ? toolsNamedIn(source, file.split(".").at(-1)) : [];
    return named.map((words) => `${file}: ${words}`);
  });
  expect(found).toEqual([]);
});

test("a page, a socket and an order's outcome leave out the hint that an agent gets", () => {
  const refusal = noSuchTask("WEB-9");
  const shown = [explain(refusal), explainError(undefined, refusal).message, unsuccessful(refusal).reason];
  expect(shown).toEqual(Array(3).fill('There is no task "WEB-9".'));
  expect(refusal.message).toBe('There is no task "WEB-9". Look its key up with list_tasks.');
});

function refusalOf(input: object) {
  try {
    parseInput(writtenTask, { title: "A", ...input });
  } catch (error) {
    return error;
  }
}

test("an entry of a list is counted from one for people, and keeps its path for agents", () => {
  expect(refusalOf({ done_when: ["a", "b".repeat(4001)] })).toMatchObject({
    forPeople: "Done when item 2 is longer than 4,000 characters.",
    message: "done_when[1] is longer than 4,000 characters.",
  });
});

test.each(FORM_FIELDS)("bad input for %s is refused under its label in the form", (name) => {
  expect(refusalOf({ [name]: 1 }).forPeople).toBe(`${TASK_CONTROLS[name].label} is not valid.`);
});
