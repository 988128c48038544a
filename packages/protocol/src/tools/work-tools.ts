/** The tools by which an agent works a task, from checking in to handing back. */
import { z } from "zod";
import { filled, line, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { OUTCOMES, VERDICTS } from "../reports/vocabulary.ts";
import { PROGRESS_KINDS } from "../sessions/vocabulary.ts";
import { taskReference } from "../tasks/fields.ts";
import { AGENTS } from "../tasks/vocabulary.ts";
import { sessionReference } from "./session-tools.ts";
import type { Tool } from "./tool.ts";

const own = {
  task: taskReference,
  session: sessionReference.optional().describe("Your session's id, if you have one."),
};

const caption = line(LIMITS.title).optional().describe("What the image shows.");
const path = text(LIMITS.path).describe(
  "A PNG, JPEG, GIF or WebP file: absolute, from `~`, a file:// URL, or relative to your folder.",
);

/** Well above what is kept, so that a long list of servers never stops an agent from checking in. */
const SERVERS_TAKEN = 1000;

export const WORK_TOOLS = {
  start_task: {
    description:
      "Call this first when you take up a task. Marks it in progress, and gives you the task and how to work it.",
    input: z.strictObject({
      ...own,
      agent: z.enum(AGENTS).optional().describe("Which agent you are."),
      environment: z
        .object({
          model: text(LIMITS.name).trim().optional().describe("Your model's name."),
          mcp_servers: list(z.string(), SERVERS_TAKEN).optional().describe("Names of the MCP servers that you have."),
        })
        .optional()
        .describe("What you run with, shown to the user."),
    }),
    effect: "adds",
    queued: true,
  },
  read_more: {
    description: "Read another part of a result that was too long to give at once, such as a long task.",
    input: z.strictObject({
      result: filled(LIMITS.name).describe("The id at the end of the part before."),
      part: z.int().min(1).describe("The part's number."),
    }),
    effect: "reads",
    callers: ["launched"],
    atRelay: true,
  },
  report_progress: {
    description: "Show the user your plan, or tell them of a change of scope or risk. Not for routine steps.",
    input: z.strictObject({
      ...own,
      message: text(LIMITS.progressMessage).trim().optional().describe("What the user should know."),
      kind: z
        .enum(PROGRESS_KINDS)
        .optional()
        .describe("`progress` by default. A `question` notifies the user, whose answer reaches you later."),
      plan: list(z.object({ step: line(LIMITS.item), done: z.boolean().default(false) }), LIMITS.planSteps)
        .optional()
        .describe("The whole plan as it stands, shown as a checklist."),
    }),
    effect: "adds",
    queued: true,
  },
  attach_image: {
    description:
      "Add a screenshot or other image to your report. A hosted agent leaves `path` out and gets a line to upload with.",
    input: z.strictObject({ ...own, path: path.optional(), caption }),
    effect: "adds",
    queued: true,
  },
  ask_user: {
    description:
      "Ask the user something that you need to go on, and wait up to 45 seconds. With no answer by then you get an `ask` id: call again with it to keep waiting, for up to 30 minutes.",
    input: z.strictObject({
      ...own,
      question: filled(LIMITS.summary).optional().describe("The question, with what the user needs to answer it."),
      ask: filled(LIMITS.name).optional().describe("The id of a question that you asked, to keep waiting for it."),
    }),
    effect: "adds",
    atRelay: true,
  },
  finish_task: {
    description:
      "Hand the task back for the user's review, with a report. Call it also when you are partly done or blocked.",
    input: z.strictObject({
      ...own,
      summary: filled(LIMITS.summary).describe("What you did, in a few sentences."),
      outcome: z.enum(OUTCOMES).optional().describe("`done` by default."),
      criteria: list(
        z.object({
          item: filled(LIMITS.item).describe("The Done when item's number, or its wording."),
          verdict: z.enum(VERDICTS),
          note: text(LIMITS.item).trim().optional().describe("The evidence, or what is missing."),
        }),
        LIMITS.list,
      )
        .optional()
        .describe("A verdict for each Done when item. Required if the task has any, unless you are blocked."),
      images: list(z.object({ path, caption }), LIMITS.imagesPerSession)
        .optional()
        .describe("Images to add to those attached earlier. A hosted agent uses attach_image instead."),
      verify: list(filled(LIMITS.item), LIMITS.list).optional().describe("Steps by which the user can check the work."),
      questions: list(filled(LIMITS.item), LIMITS.list).optional().describe("What you need the user to decide."),
      details: text(LIMITS.document).optional().describe("Anything more, in Markdown."),
      links: list(
        z.object({ label: text(LIMITS.title).trim().optional(), url: text(LIMITS.url).trim().optional() }),
        LIMITS.list,
      )
        .optional()
        .describe("Web links, such as a pull request."),
      follow_ups: list(taskReference, LIMITS.list).optional().describe("Keys of tasks that you made for what is left."),
    }),
    effect: "adds",
    queued: true,
  },
} as const satisfies Record<string, Tool>;
