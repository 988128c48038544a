/** Sends orders to computers, one order for each intent. */
import { ACTIONS, isViewing } from "@handback/protocol/commands/actions";
import type { Action } from "@handback/protocol/commands/order";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { useCallback, useRef } from "react";
import { sendOrderAction } from "../../app/_actions/computers.ts";
import type { OrderAnswer } from "../../core/commands/send-order.ts";
import type { CommandView } from "../../core/commands/view-command.ts";
import { type Access, lacksProof, proofWanted } from "../computers/access.ts";
import { useAuthenticators, useUserId } from "./account.tsx";
import { findViewingKey, forgetViewingKey } from "./browser-key.ts";
import { cloudTime } from "./cloud-clock.ts";
import { freshCode, latestTouch, ProofWanted } from "./fresh-code.ts";
import { unwrap } from "./result.ts";
import { type WrittenOrder, writeOrder, writeTouchedOrder } from "./write-order.ts";

export interface SentOrder extends OrderAnswer {
  /** Waits a little longer for the outcome of one that is pending. */
  askAgain(): Promise<OrderAnswer>;
}

type Send = (computerId: string, action: Action, access?: Access) => Promise<SentOrder>;

/** With a touch if the computer wants one, and nothing that this browser holds would do. */
export async function writeProved(
  userId: string,
  computerId: string,
  action: Action,
  access?: Access,
): Promise<WrittenOrder> {
  if (!access || !lacksProof(access, freshCode())) return writeOrder(userId, computerId, action);
  // Browsers may ask for a passkey only just after a press. Without one, the prompt gives a button.
  const mayAsk = access.passkeys.length > 0 && navigator.userActivation?.isActive !== false;
  const mayView = isViewing(action) && action.type !== "begin_viewing" && (await findViewingKey(userId, computerId));
  if (mayView) return writeOrder(userId, computerId, action);
  if (!mayAsk) throw proofWanted(access, freshCode());
  const credentialIds = access.passkeys.map(({ credentialId }) => credentialId);
  const order = await writeTouchedOrder(userId, computerId, action, credentialIds).catch((problem: unknown) => {
    throw isRefusal(problem) ? proofWanted(access, freshCode(), problem.message) : problem;
  });
  if (order.expiresAt <= cloudTime())
    throw proofWanted(access, freshCode(), "That took too long, so nothing was sent.");
  return order;
}

/**
 * Trying again after a lost answer sends the very same order, so the computer acts once and a touch is asked for once.
 * Where the computer wants a proof that cannot be had at once, this throws `needs_code`, and the next try is a new order.
 */
export function useOrder(): Send {
  const userId = useUserId();
  const hasAuthenticator = useAuthenticators().length > 0;
  const unanswered = useRef<{ intent: string; order: WrittenOrder }>(null);
  return useCallback(
    async (computerId, action, access) => {
      const intent = JSON.stringify([computerId, action]);
      const earlier = unanswered.current;
      const isRetry = earlier?.intent === intent && earlier.order.expiresAt > cloudTime();
      const order = isRetry ? earlier.order : await writeProved(userId, computerId, action, access);
      const { passkey, viewing } = order.signed;

      async function ask(): Promise<OrderAnswer> {
        unanswered.current = { intent, order };
        const answer = sendOrderAction(order.signed);
        const result = await answer;
        // A touch that the server turned away is unspent, and one that the computer has not answered may still act.
        const isOpen = !result.ok || (result.value.state === "pending" && !ACTIONS[action.type].lifetime.waitsOffline);
        // The server may have placed a launch before it failed, or when it was asked before.
        const mayBePlaced = !result.ok && ACTIONS[action.type].lifetime.waitsOffline;
        if (!(passkey && isOpen) && !mayBePlaced && unanswered.current?.order === order) unanswered.current = null;
        if (passkey && !isOpen) latestTouch.set(performance.now());
        return unwrap(answer);
      }

      const command = await ask();
      const wantsProof = command.needs === "code" || command.needs === "passkey";
      if (wantsProof && viewing) await forgetViewingKey(userId, computerId);
      if (wantsProof && access && access.passkeys.length > 0) throw proofWanted(access, freshCode());
      if (command.needs === "code" && hasAuthenticator)
        throw new ProofWanted("The computer wants a fresh code for that.", { touch: false, code: true });
      return { ...command, askAgain: ask };
    },
    [userId, hasAuthenticator],
  );
}

/** Neither done, nor still on its way, nor waiting to be allowed. */
export function isTurnedDown({ state }: CommandView): boolean {
  return state !== "done" && state !== "pending" && state !== "waiting";
}

const UNANSWERED =
  "The computer has not answered yet, and may still carry this out. If nothing happens, check that its relay is running.";

/** For an order whose sender cannot go on until the computer has carried it out. */
export function requireDone({ state, reason }: CommandView): void {
  if (state !== "done") throw new Refusal("refused", reason ?? UNANSWERED);
}
