/** The relay's own answers to the tools that work while the server is unreachable. */
import { Refusal } from "@handback/protocol/refusal";
import { checkHandBack, formatReceipt } from "@handback/protocol/reports/hand-back";
import { formatAttached } from "@handback/protocol/reports/images";
import { workGuidance } from "@handback/protocol/sessions/guidance";
import { checkProgress } from "@handback/protocol/sessions/progress";
import type { Step } from "@handback/protocol/sessions/transitions";
import { namesSession, shortId } from "@handback/protocol/sessions/vocabulary";
import { formatBrief } from "@handback/protocol/tasks/brief";
import { parseTaskKey, taskKey } from "@handback/protocol/tasks/keys";
import { parseArguments } from "@handback/protocol/tools/arguments";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import { paragraphs } from "@handback/protocol/wording";
import { requireTask, type SessionRecord } from "../sessions/records.ts";
import type { Image } from "./read-images.ts";

export const QUEUED =
  "The Handback server is out of reach just now, so this is queued and will be delivered. Do not repeat it.";

export interface OwnAnswer {
  text: string;
  /** What the call does to the session. */
  step?: Step;
}

export function namesOwnTask({ brief }: SessionRecord, reference: string): boolean {
  const named = parseTaskKey(reference);
  return named ? taskKey(named.projectKey, named.number) === brief?.key : false;
}

export function checkOwn<Input extends { task: string; session?: string }>(record: SessionRecord, input: Input): Input {
  const { key } = requireTask(record);
  if (!namesOwnTask(record, input.task)) {
    throw new Refusal("refused", `This session works on ${key} only. Pass that as \`task\`.`);
  }
  if (input.session !== undefined && !namesSession(input.session, record.sessionId)) {
    throw new Refusal("refused", `Your session is ${shortId(record.sessionId)}. Pass that as \`session\`, or none.`);
  }
  return input;
}

/** Refuses what the server would refuse, as far as the session's own copy of its task can tell. `notes` end the text. */
export function answerQueued(
  record: SessionRecord,
  name: ToolName,
  given: Record<string, unknown>,
  images: Image[],
  notes: string[],
): OwnAnswer {
  const { sessionId, worktree } = record;
  const brief = requireTask(record);
  switch (name) {
    case "start_task":
      checkOwn(record, parseArguments(name, given));
      return {
        text: paragraphs(formatBrief(brief), workGuidance(brief, sessionId, worktree !== undefined), ...notes),
        step: "checked_in",
      };
    case "report_progress":
      return { text: paragraphs(checkProgress(checkOwn(record, parseArguments(name, given))), ...notes) };
    case "attach_image": {
      const { caption } = checkOwn(record, parseArguments(name, given));
      return { text: paragraphs(...images.map(({ facts }) => formatAttached(facts, caption)), ...notes) };
    }
    case "finish_task": {
      const handBack = checkHandBack(brief.doneWhen, checkOwn(record, parseArguments(name, given)));
      return {
        text: formatReceipt(brief.key, handBack, record.images.coming + images.length, notes),
        step: "handed_back",
      };
    }
    default:
      throw new Error(`The catalogue marks ${name} as queued, but the relay has no answer to it.`);
  }
}
