/** Each tool of the catalogue as a call of one operation, whichever server the agent came through. */

import type { CheckRun } from "@handback/protocol/checks/results";
import type { CallOutput } from "@handback/protocol/link/calls";
import { Refusal } from "@handback/protocol/refusal";
import type { NamedImage } from "@handback/protocol/reports/images";
import { workGuidance } from "@handback/protocol/sessions/guidance";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { countOpenTasks } from "@handback/protocol/tasks/amounts";
import { parseArguments } from "@handback/protocol/tools/arguments";
import type { ToolInput, ToolName } from "@handback/protocol/tools/catalogue";
import type { ManagingToolName } from "@handback/protocol/tools/managing-tools";
import type { ReadingToolName, ToolOutput } from "@handback/protocol/tools/outputs";
import { paragraphs } from "@handback/protocol/wording";
import { NO_COMPUTER_YET } from "../core/computers/choose-computer.ts";
import { listComputers } from "../core/computers/list-computers.ts";
import type { Context } from "../core/context.ts";
import { queuePath } from "../core/links.ts";
import { createProject } from "../core/projects/create-project.ts";
import { listProjects } from "../core/projects/find-project.ts";
import { prepareQueue } from "../core/queue/prepare-queue.ts";
import { attachImage } from "../core/reports/attach-image.ts";
import { finishTask } from "../core/reports/finish-task.ts";
import { requestChanges } from "../core/reports/send-back.ts";
import { hostedUploadPath, UPLOAD_MINUTES } from "../core/reports/uploads.ts";
import { closeSession, requestClose } from "../core/sessions/end-session.ts";
import { listSessions } from "../core/sessions/list-sessions.ts";
import { askUser } from "../core/sessions/questions.ts";
import { reportProgress } from "../core/sessions/report-progress.ts";
import { requestStart } from "../core/sessions/request-start.ts";
import { startTask } from "../core/sessions/start-task.ts";
import { createTask } from "../core/tasks/create-task.ts";
import { approvedBrief, briefOf } from "../core/tasks/find-task.ts";
import { getTask } from "../core/tasks/get-task.ts";
import { getNextTask, listTasks } from "../core/tasks/list-tasks.ts";
import { updateTask } from "../core/tasks/update-task.ts";
import { ASKED_USER, computerData, formatComputer, formatStartRequest } from "./format-computers.ts";
import { formatSession, sessionData } from "./format-session.ts";
import { columns, formatTask, formatTaskLine } from "./format-task.ts";
import { listedTasksData, taskData } from "./task-data.ts";

export interface ToolCall {
  arguments: Record<string, unknown>;
  /** What a relay uploaded for the paths among them. */
  images?: readonly NamedImage[] | undefined;
  /** What a relay is about to run on a hand-back. */
  checks?: CheckRun | undefined;
  wantsData?: boolean | undefined;
  /** Says that the caller has stopped waiting. */
  signal: AbortSignal;
}

export type ToolResult = CallOutput<"call_tool">;

/** `read` is called only for a caller that wants the data. */
interface Reading<Data> {
  text: string;
  read(): Data | Promise<Data>;
}

type Handler<Name extends ToolName> = (
  ctx: Context,
  input: ToolInput<Name>,
  call: ToolCall,
) => Promise<Name extends ReadingToolName ? Reading<ToolOutput<Name>> : string | ToolResult>;

const HANDLERS: { [Name in Exclude<ToolName, ManagingToolName | "read_more" | "finish_review">]: Handler<Name> } = {
  async list_projects(ctx) {
    const projects = await listProjects(ctx);
    const lines = projects.map(({ key, name, openTasks, agent, model, effort }) =>
      columns(
        `${key}: ${name}`,
        countOpenTasks(openTasks),
        agent && `agent ${agent}`,
        model && `model ${model}`,
        effort && `effort ${effort}`,
      ),
    );
    return {
      text: lines.join("\n") || "There are no projects yet. Make one with create_project.",
      read: () => ({
        projects: projects.map(({ key, name, openTasks, agent, model, effort }) => {
          return { key, name, open_tasks: openTasks, agent, model, effort };
        }),
      }),
    };
  },
  async create_project(ctx, { request_id: requestId, ...input }) {
    const { key, name } = await createProject({ ...ctx, requestId }, input);
    return `Created project ${key}: ${name}. Add tasks to it with create_task.`;
  },
  async list_tasks(ctx, input) {
    const { tasks, cursor } = await listTasks(ctx, input);
    const more = cursor && `There are more. Call list_tasks again with cursor "${cursor}".`;
    return {
      text: paragraphs(tasks.map(formatTaskLine).join("\n") || "No task matches.", more),
      read: async () => ({ tasks: await listedTasksData(ctx, tasks), cursor }),
    };
  },
  async get_task(ctx, input) {
    const task = await getTask(ctx, input.task);
    return { text: formatTask(ctx, task), read: () => taskData(ctx, task) };
  },
  async create_task(ctx, { request_id: requestId, ...input }) {
    const { key, title } = await createTask({ ...ctx, requestId }, input);
    return `Created ${key}: ${title}`;
  },
  async update_task(ctx, input) {
    const task = await updateTask(ctx, input);
    const isOwnList = input.done_when !== undefined && approvedBrief(ctx.actor, task.id);
    return `Updated ${task.key}.${isOwnList ? " Your hand-back still answers the Done when list that you were given." : ""}`;
  },
  async get_next_task(ctx, { project }) {
    const task = await getNextTask(ctx, project);
    return {
      text: task ? formatTask(ctx, task) : "Nothing is ready: no todo or backlog task has all its dependencies met.",
      read: () => ({ task: task && taskData(ctx, task) }),
    };
  },
  async list_sessions(ctx, input) {
    const sessions = await listSessions(ctx, input);
    return {
      text: sessions.map((session) => formatSession(ctx.actor, session)).join("\n") || "No session matches.",
      read: () => ({ sessions: sessions.map((session) => sessionData(ctx.actor, session)) }),
    };
  },
  async start_task(ctx, input) {
    const { task, sessionId, workplace, answers } = await startTask(ctx, input);
    // Anyone with a token can add a report after the launch, so one is not handed over as part of the approved task.
    const isWithheld = task.lastReport !== null && approvedBrief(ctx.actor, task.id) !== undefined;
    const text = paragraphs(
      formatTask(ctx, isWithheld ? { ...task, lastReport: null } : task, ctx.actor.kind === "launched"),
      isWithheld && "This task has an earlier report, which get_task shows.",
      workGuidance(task, sessionId, workplace),
      ...answers,
    );
    return { text, took: ctx.actor.kind === "launched" && !ctx.actor.brief ? briefOf(task) : undefined };
  },
  report_progress: reportProgress,
  async attach_image(ctx, input, { images = [] }) {
    if (ctx.actor.kind !== "hosted" || input.path) return attachImage(ctx, input, images);
    const url = ctx.services.config.url + (await hostedUploadPath(ctx, input));
    return paragraphs(
      `Upload the image with this line, putting its path for FILE. The URL works once, for ${UPLOAD_MINUTES} minutes.`,
      `curl --silent --show-error --fail-with-body --upload-file FILE ${url}`,
    );
  },
  ask_user: (ctx, input, { signal }) => askUser(ctx, input, signal),
  finish_task: (ctx, input, { images = [], checks }) => finishTask(ctx, input, images, checks),
  async list_computers(ctx) {
    const computers = (await listComputers(ctx)).map((computer) => computerData(ctx.actor, computer));
    return { text: computers.map(formatComputer).join("\n") || NO_COMPUTER_YET, read: () => ({ computers }) };
  },
  async start_session(ctx, input) {
    const request = await requestStart(ctx, input);
    return { text: formatStartRequest(ctx, request), request: request.route === "here" ? request.action : undefined };
  },
  // A relay answers this for the agents on its computer.
  async queue_tasks(ctx, { tasks, with_prerequisites: withPrerequisites, at_once: atOnce }) {
    const { entries, leftOut } = await prepareQueue(ctx, { tasks, withPrerequisites });
    const keys = entries.map(({ start }) => start.task.key);
    const reasons = leftOut.map(({ key, reason }) => `${key}: ${reason}`).join("\n");
    if (keys.length === 0) throw new Refusal("refused", `None of those tasks can be queued.\n${reasons}`);
    const link = ctx.services.config.url + queuePath(ctx.workspaceId, keys, atOnce);
    return paragraphs(
      `Only the user can approve a queue. Give them this link, which shows ${keys.join(", ")} for one approval: ${link}`,
      reasons && `Left out:\n${reasons}`,
    );
  },
  async close_session(ctx, input) {
    const closed = (sessionId: string): string => `Session ${shortId(sessionId)} is closed, and its task is free.`;
    if (ctx.actor.kind !== "launched") return closed((await closeSession(ctx, input)).id);
    const request = await requestClose(ctx, input);
    return { text: closed(request.sessionId), request };
  },
  async request_changes(ctx, input) {
    const request = await requestChanges(ctx, input);
    if ("link" in request)
      return `Only the user can send work back from here. Give them your changes and this link: ${request.link}`;
    return { text: ASKED_USER, request };
  },
};

export async function runTool<Name extends ToolName>(ctx: Context, name: Name, call: ToolCall): Promise<ToolResult> {
  const handler = (HANDLERS as Partial<Record<ToolName, unknown>>)[name] as Handler<Name> | undefined;
  if (!handler) throw new Refusal("refused", `Only a computer's relay answers ${name}.`);
  const result: string | ToolResult | Reading<ToolResult["data"]> = await handler(
    ctx,
    parseArguments(name, call.arguments),
    call,
  );
  if (typeof result === "string") return { text: result };
  return "read" in result ? { text: result.text, data: call.wantsData ? await result.read() : undefined } : result;
}
