/** `handback task add` and `edit`. */
import { randomUUID } from "node:crypto";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { TASK_FIELDS, type TaskField } from "@handback/protocol/tasks/fields";
import { projectTarget } from "./choose-project.ts";
import { commandLine, show } from "./context.ts";
import { callServer } from "./relay-client.ts";
import { TASK_FLAGS } from "./task-flags.ts";
import { type TaskOptions, workspaceFor } from "./task-reads.ts";

type Options = TaskOptions & Record<string, unknown>;

async function readDescription(): Promise<string> {
  let text = "";
  for await (const part of process.stdin.setEncoding("utf8")) {
    text += part;
    if (text.length > LIMITS.document) {
      const most = LIMITS.document.toLocaleString("en");
      throw new Refusal("invalid_input", `The description is longer than ${most} characters.`);
    }
  }
  return text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .trimEnd();
}

/** The fields that were given, by the tools' names. */
async function fieldsIn(options: Options): Promise<Record<string, unknown>> {
  const fields: Record<string, unknown> = {};
  for (const [name, flag] of Object.entries(TASK_FLAGS)) {
    const value = options[flag.attributeName()];
    if (value === undefined) continue;
    // The tools take a blank for a parameter that was left out.
    if (String(value).trim() === "" && !("empty" in TASK_FIELDS[name as TaskField])) {
      throw new Refusal("invalid_input", `${flag.long} must not be blank.`);
    }
    fields[name] = name === "description" && value === "-" ? await readDescription() : value;
  }
  return fields;
}

export async function addTask(title: string, options: Options): Promise<void> {
  const { project, workspace } = projectTarget(options);
  const call = { workspace, arguments: { ...(await fieldsIn(options)), project, title, request_id: randomUUID() } };
  // If only the answer was lost, the same request id finds the task that was made.
  const task = await callServer("add_task", call).catch((error: unknown) => {
    if (isRefusal(error) && error.code === "unavailable") return callServer("add_task", call);
    throw error;
  });
  show(options, task, `Created ${task.key}: ${task.title}`);
}

export async function editTask(key: string, options: Options): Promise<void> {
  const { position } = options;
  const fields = { ...(await fieldsIn(options)), ...(position !== undefined && { position }) };
  if (Object.keys(fields).length === 0) {
    throw new Refusal("invalid_input", `Say what to change. To list the flags: ${commandLine("task edit --help")}`);
  }
  const workspace = await workspaceFor(key, options);
  const task = await callServer("edit_task", { workspace, arguments: { ...fields, task: key } }).catch(
    (error: unknown) => {
      if (!isRefusal(error) || error.code !== "needs_confirmation") throw error;
      const mend = `Move it on its page, or first run: ${commandLine(`stop ${key}`)}`;
      throw new Refusal("refused", `Nothing was changed. ${error.message} ${mend}`);
    },
  );
  show(options, task, `Updated ${task.key}.`);
}
