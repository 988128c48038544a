/** An exported workspace, as docs/export-format.md describes it. Each row is held to the rules of ordinary input. */

import { type Statement, sql } from "@handback/db/statement";
import { attachment } from "@handback/protocol/attachments/attachment";
import { filled, line, list, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { finding, judgedItem, opinion } from "@handback/protocol/opinions/opinion";
import { OUTCOMES, VERDICTS } from "@handback/protocol/reports/vocabulary";
import { changeSummary, DELIVERIES } from "@handback/protocol/review/changes";
import { SERVER_STATES } from "@handback/protocol/sessions/environment";
import { STEPS } from "@handback/protocol/sessions/transitions";
import { PROGRESS_KINDS, SESSION_STATES } from "@handback/protocol/sessions/vocabulary";
import { reply } from "@handback/protocol/tasks/brief";
import { branchName, effort, mapTaskFields, modelName, newProject } from "@handback/protocol/tasks/fields";
import { taskSource } from "@handback/protocol/tasks/import";
import { AGENTS, PLACES, PROGRAMS } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { newAccount } from "../accounts/create-account.ts";
import { OTHER_EVENT_TYPES } from "../sessions/history.ts";
import { SLICE_MILLISECONDS } from "../usage/days.ts";
import { ASSIGNEE_EMAIL } from "../workspaces/awaited-assignees.ts";

export const FORMAT = "handback-workspace";
export const FORMAT_VERSION = 1;
export const FIRST_FILE = "workspace.json";
export const LAST_FILE = "end.json";
export const IMAGES_FOLDER = "files";

/** Follows each imported name, since anyone can write any name into an archive. */
const IMPORTED = " (imported)";
/** Leaves a counter room to rise within a key's nine digits. */
const LARGEST_NUMBER = 900_000_000;
/** Far past any real place in a roadmap, with room for fractions between two. */
const LARGEST_RANK = 1e12;
/** For a server whose clock is ahead. */
const CLOCK_SLACK_MILLISECONDS = 24 * 60 * 60_000;
/** A stored address is percent-encoded, which can make one character nine. */
const ENCODED_URL = 9 * LIMITS.url;

/** Counts a list's entries before it reads any. */
function countedFirst(schema: z.ZodArray): z.ZodType {
  const checks = schema.def.checks?.filter((check) => check instanceof z.core.$ZodCheckMaxLength);
  return schema.clone({ ...schema.def, checks, element: z.unknown() }).pipe(schema);
}

const few = (item: z.ZodType, limit: number): z.ZodType => countedFirst(list(item, limit));
const isWebLink = (value: string): boolean => /^https?:\/\//.test(value) && URL.canParse(value);
const number = z.int().min(0).max(LARGEST_NUMBER);
const rank = z.number().min(-LARGEST_RANK).max(LARGEST_RANK);
const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER);
const digest = z.string().regex(/^[\da-f]{64}$/);
const taskKey = z.string().regex(/^[A-Z][A-Z\d]{0,9}-\d{1,9}$/, "must be a task's key");
const items = few(filled(LIMITS.item), LIMITS.list);
const replyKind = reply.shape.kind.nullable();
const replyText = text(LIMITS.document).nullable();
const name = text(LIMITS.title + IMPORTED.length).transform((given) =>
  given.endsWith(IMPORTED) ? given : given.slice(0, LIMITS.title).replace(/\p{Surrogate}$/u, "") + IMPORTED,
);

/** An archive from before a field existed leaves it out. */
const taskFields = mapTaskFields((_, { schema, empty, isReference }) => {
  if (isReference) return undefined;
  const stored = schema instanceof z.ZodArray ? countedFirst(schema) : schema;
  return empty === undefined ? stored : (empty === null ? stored.nullable() : stored).default(empty);
});

const storedModel = { model: modelName.nullable().default(null), effort: effort.nullable().default(null) };

const criterion = z.object({
  number: z.int().min(1).max(LIMITS.list).nullable(),
  text: text(LIMITS.item),
  verdict: z.enum(VERDICTS).nullable(),
  // Every answer to one item adds its note.
  note: text((LIMITS.item + 1) * LIMITS.list).nullable(),
});
const link = z.object({
  label: text(LIMITS.url),
  url: text(ENCODED_URL).refine(isWebLink, "must be an http or https address"),
});
const server = z.object({
  name: text(LIMITS.name),
  kind: z.enum(["server", "connector", "plugin"]),
  state: z.enum(SERVER_STATES),
});
const environment = z.object({
  source: z.enum(["agent", "transcript"]),
  model: text(LIMITS.name).nullable(),
  servers: few(server, LIMITS.mcpServers),
});
const usage = z.object({
  inputTokens: amount,
  cachedTokens: amount,
  outputTokens: amount,
  workingMilliseconds: amount,
});
const changes = changeSummary.extend({ files: few(changeSummary.shape.files.element, LIMITS.reportFiles) });

const storedOpinion = opinion.extend({ items: few(judgedItem, LIMITS.list), findings: few(finding, LIMITS.list) });

export interface ArchivedTable {
  /** Its keys are the columns that are exported. */
  row: z.ZodObject;
  order: Statement;
  where?: Statement;
  /** SQL that is exported in a column's place. */
  instead?: Record<string, Statement>;
  /** What an import makes of a parsed row. */
  adapt?(row: Record<string, unknown>): Record<string, unknown>;
}

/** In the archive's order, in which a row comes after those that it names. Every id passes through `renew`. */
export function archivedTables(now: Date, renew: (id: string) => string = (id) => id): Record<string, ArchivedTable> {
  const id = z.uuid().transform((given) => renew(given.toLowerCase()));
  const time = z.iso
    .datetime({ offset: true })
    .transform((given) => new Date(given))
    .refine((at) => at.getTime() >= 0, "must not be before 1970")
    .refine((at) => at.getTime() <= now.getTime() + CLOCK_SLACK_MILLISECONDS, "must not be in the future");
  const attachments = few(attachment.extend({ id }), LIMITS.attachments).default([]);
  return {
    projects: {
      order: sql`key`,
      row: z.object({
        id,
        key: newProject.shape.key.unwrap(),
        name: newProject.shape.name,
        agent: z.enum(AGENTS).nullable(),
        ...storedModel,
        last_number: number,
        archived: z.boolean().default(false),
        created_at: time,
      }),
    },
    tasks: {
      order: sql`project_id, number`,
      instead: { assignee_email: ASSIGNEE_EMAIL },
      adapt: (row) => ({ ...row, arrival: row.arrival ?? row.rank }),
      row: z.object({
        id,
        project_id: id,
        number: number.min(1),
        ...taskFields,
        attachments,
        assignee_email: newAccount.shape.email.nullable().default(null),
        rank,
        arrival: rank.nullish(),
        outcome: z.enum(OUTCOMES).nullable(),
        held_by_checks: z.boolean().default(false),
        reply_kind: replyKind,
        reply_text: replyText,
        reply_attachments: attachments,
        current_session_id: id.nullable(),
        source: taskSource.nullable().default(null),
        source_key: text(LIMITS.name).nullable().default(null),
        edited_by: name,
        edited_at: time,
        created_at: time,
      }),
    },
    dependencies: { order: sql`task_id, prerequisite_id`, row: z.object({ task_id: id, prerequisite_id: id }) },
    comments: {
      order: sql`id`,
      row: z.object({ task_id: id, text: filled(LIMITS.comment), by: name, at: time, edited_at: time.nullable() }),
    },
    former_keys: { order: sql`key`, row: z.object({ key: taskKey, task_id: id }) },
    sessions: {
      order: sql`created_at, id`,
      // Why a launch failed names folders and programs on someone's computer.
      instead: { note: sql`CASE WHEN state <> 'failed' THEN note END` },
      adapt: (row) => ({ ...row, short_id: String(row.id).slice(0, 8) }),
      row: z.object({
        id,
        project_id: id,
        task_id: id.nullable(),
        agent: z.enum(PROGRAMS).nullable(),
        ...storedModel,
        label: text(LIMITS.name).nullable(),
        reviewed_session_id: id.nullable().default(null),
        opinion: storedOpinion.nullable().default(null),
        deleted: z.boolean(),
        place: z.enum(PLACES).nullable(),
        worktree: text(LIMITS.title).nullable(),
        base: branchName.nullable().default(null),
        state: z.enum(SESSION_STATES),
        note: text(LIMITS.summary).nullable(),
        plan: few(z.object({ step: line(LIMITS.item), done: z.boolean() }), LIMITS.planSteps),
        updates: number,
        environment: environment.nullable(),
        usage: usage.nullable(),
        created_at: time,
        changed_at: time,
      }),
    },
    session_events: {
      order: sql`id`,
      instead: { text: sql`CASE WHEN type = 'failed' THEN '' ELSE text END` },
      // A pull request's text is shown as a link.
      adapt: (row) => (row.type === "pull_request" && !isWebLink(String(row.text)) ? { ...row, text: "" } : row),
      row: z.object({
        session_id: id,
        type: z.enum([...STEPS, ...PROGRESS_KINDS, ...reply.shape.kind.options, ...DELIVERIES, ...OTHER_EVENT_TYPES]),
        text: text(LIMITS.document),
        by: name,
        at: time,
      }),
    },
    questions: {
      order: sql`created_at, id`,
      adapt: (row) => ({ ...row, at_relay: false, expires_at: row.created_at }),
      row: z.object({
        id,
        session_id: id,
        text: filled(LIMITS.summary),
        answer: text(LIMITS.document).nullable(),
        attachments,
        delivered: z.boolean(),
        created_at: time,
      }),
    },
    reports: {
      order: sql`task_id, number`,
      row: z.object({
        id,
        task_id: id,
        number: number.min(1),
        session_id: id,
        digest,
        late: z.boolean(),
        outdated: z.boolean().default(false),
        outcome: z.enum(OUTCOMES),
        summary: filled(LIMITS.summary),
        // Each item, and as many lines of the agent's own.
        criteria: few(criterion, 2 * LIMITS.list),
        verify: items,
        questions: items,
        details: text(LIMITS.document),
        links: few(link, LIMITS.list),
        follow_ups: few(taskKey, LIMITS.list),
        changes: changes.nullable(),
        reply_kind: replyKind,
        reply_text: replyText,
        reply_attachments: attachments,
        reply_by: name.nullable(),
        reply_sent: z.boolean(),
        created_at: time,
      }),
    },
    images: {
      order: sql`session_id, position, id`,
      // An upload that no call has named and no task has claimed is nobody's yet, and an image without a file has nothing to export.
      where: sql`(session_id IS NOT NULL OR task_id IS NOT NULL) AND bytes > 0`,
      row: z.object({
        id,
        session_id: id.nullable(),
        report_id: id.nullable(),
        task_id: id.nullable().default(null),
        name: attachment.shape.name.nullable().default(null),
        position: number,
        caption: text(LIMITS.title),
        type: text(LIMITS.name),
        width: z.int32(),
        height: z.int32(),
        bytes: z.int().min(1).max(LIMITS.imageBytes),
        digest,
        created_at: time,
      }),
    },
    usage_slices: {
      order: sql`at, project_id`,
      row: z.object({
        project_id: id,
        at: time.refine((at) => at.getTime() % SLICE_MILLISECONDS === 0, "must begin a quarter of an hour"),
        input_tokens: amount,
        cached_tokens: amount,
        output_tokens: amount,
        working_milliseconds: amount,
      }),
    },
    workspace_events: {
      order: sql`id`,
      row: z.object({
        task_id: id.nullable(),
        text: text(LIMITS.item),
        by: name,
        agent: text(LIMITS.title).nullable(),
        at: time,
      }),
    },
  };
}
