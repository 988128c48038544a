/** Posts the answers that none of an agent's calls has carried to it. */
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import { type Ask, formatAnswer, isLasting } from "@handback/protocol/sessions/questions";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Subscriber } from "../sessions/events.ts";
import type { Questions } from "../sessions/questions.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Mailbox } from "./mailbox.ts";
import { turnObstacle } from "./offer.ts";

/** A call that is waiting for the answer has taken it long before. */
const PAUSE_MILLISECONDS = 1000;

interface Parts {
  questions: Pick<Questions, "hasUnread" | "handOver">;
  mailbox: Pick<Mailbox, "post">;
}

function asMessage({ id, text, answer }: Ask): string {
  // The question is the agent's text, typed as its user's. With an `@` in it, a CLI would attach a file without asking.
  const quoted = text.replace(/[^\p{Letter}\p{Mark}\p{Number},.?'-]+/gu, " ").trim();
  const message = formatAnswer({ text: quoted, answer });
  const isTypable = message.length <= LIMITS.document && !/(?![\n\t]|\r\n)\p{Control}/u.test(message);
  return isTypable ? message : `The user has answered. Call ask_user with ask "${shortId(id)}" to read the answer.`;
}

/** An agent that asked with `ask_user` calls again for its answer, so only a progress update's is posted mid-turn. */
function isDue(record: SessionRecord, ask: Ask): boolean {
  if (record.process !== "live" || record.state !== "running" || !record.activity) return false;
  return !turnObstacle(record) || (record.activity === "working" && isLasting(ask));
}

export function lateAnswers({ questions, mailbox }: Parts): Subscriber {
  async function post(record: SessionRecord): Promise<void> {
    if (!questions.hasUnread(record)) return;
    await sleep(PAUSE_MILLISECONDS, undefined, { ref: false });
    await questions.handOver(record, (ask) => {
      if (!isDue(record, ask)) return false;
      mailbox.post(record, { id: ask.id, text: asMessage(ask), from: { kind: "person" } });
      return true;
    });
  }

  return { name: "late answers", followUp: { answered: post, turn_ended: post } };
}
