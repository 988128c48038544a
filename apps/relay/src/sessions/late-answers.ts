/** Wakes an agent that has ended its turn, by typing the answers that none of its calls has carried to it. */
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import { type Ask, formatAnswer } from "@handback/protocol/sessions/questions";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Subscriber } from "./events.ts";
import type { Processes } from "./processes.ts";
import type { Questions } from "./questions.ts";
import type { SessionRecord } from "./records.ts";

/** Between tries. A call that is waiting for the answer has taken it long before the first. */
const PAUSE_MILLISECONDS = 1000;

interface Parts {
  questions: Pick<Questions, "hasUnread" | "handOver">;
  processes: Pick<Processes, "reachKeeper">;
}

function asMessage({ id, text, answer }: Ask): string {
  // The question is the agent's text, typed as its user's. With an `@` in it, a CLI would attach a file without asking.
  const quoted = text.replace(/[^\p{Letter}\p{Mark}\p{Number},.?'-]+/gu, " ").trim();
  const message = formatAnswer({ text: quoted, answer });
  const isTypable = message.length <= LIMITS.document && !/(?![\n\t]|\r\n)\p{Control}/u.test(message);
  return isTypable ? message : `The user has answered. Call ask_user with ask "${shortId(id)}" to read the answer.`;
}

/** The keeper types only into an empty input box between turns, and types each answer once. */
export function lateAnswers({ questions, processes }: Parts): Subscriber {
  async function type(record: SessionRecord, ask: Ask): Promise<boolean> {
    const { keeper } = await processes.reachKeeper();
    return (await keeper.call("send", { id: record.commandId, text: asMessage(ask), messageId: ask.id })) === null;
  }

  async function wake(record: SessionRecord): Promise<void> {
    const isOwed = (): boolean =>
      record.process === "live" && record.state === "running" && questions.hasUnread(record);
    while (isOwed()) {
      await sleep(PAUSE_MILLISECONDS, undefined, { ref: false });
      if (isOwed()) await questions.handOver(record, (ask) => type(record, ask));
    }
  }

  return { name: "late answers", followUp: { answered: wake } };
}
