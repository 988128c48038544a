"use server";
/** A person's computers, and the orders that go to them. */
import { z } from "zod";
import { readOrder, sendOrder, sentOrder } from "../../core/commands/send-order.ts";
import {
  computerChoice,
  computerName,
  makeDefaultComputer,
  removeComputer,
  renameComputer,
} from "../../core/computers/manage-computer.ts";
import { createPairingCode } from "../../core/computers/pairing.ts";
import { keepLinkedKey } from "../_server/linked-keys.ts";
import { accountAction, creating } from "../_server/make-action.ts";

export const sendOrderAction = accountAction(sentOrder, async (ctx, sent) => {
  const answer = await sendOrder(ctx, sent);
  const action = answer.type === "link_browser" && answer.state === "done" && readOrder(sent).order.action;
  if (action && action.type === "link_browser") await keepLinkedKey(action.publicKey);
  return answer;
});
export const createPairingCodeAction = creating(accountAction(z.object({}), (ctx) => createPairingCode(ctx)));
export const renameComputerAction = accountAction(computerName, renameComputer);
export const makeDefaultComputerAction = accountAction(computerChoice, makeDefaultComputer);
export const removeComputerAction = accountAction(computerChoice, removeComputer);
