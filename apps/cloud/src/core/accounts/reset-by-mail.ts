/** A forgotten password, replaced by whoever reads the account's verified mailbox and has its second factor. */
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import type { Services } from "../services.ts";
import { setPassword } from "./change-password.ts";
import { codeOrTouch } from "./check-code.ts";
import { newAccount } from "./create-account.ts";
import { findLink, linkSecret, spendLink, spentLink } from "./mailed-links.ts";
import { newPassword } from "./passwords.ts";
import { type Client, checkSecondFactor, openSignIn, type SignedIn } from "./sign-ins.ts";

export const resetRequest = newAccount.pick({ email: true });

/** It does not look for the account, so neither its answer nor its time tells of one. */
export async function requestReset(
  { mail }: Services,
  { email }: z.output<typeof resetRequest>,
  address: string,
): Promise<void> {
  if (!mail) throw new Refusal("refused", "This server sends no mail. Ask its operator to reset your password.");
  await mail.send({ kind: "reset", to: email }, address);
}

export const resetEnd = z.object({ secret: linkSecret, password: newPassword, code: codeOrTouch.optional() });

/** Ends every sign-in and opens a new one. A missing or wrong code changes nothing, and leaves the link good. */
export async function finishReset(
  services: Services,
  { secret, password, code }: z.output<typeof resetEnd>,
  client: Client,
): Promise<SignedIn> {
  const { link, user } = await services.database.asServer(async (db) => {
    const found = await findLink(services, db, { purpose: "reset", secret });
    return { link: found, user: await db.user.findUnique({ where: { email: found.email } }) };
  });
  // The link may have been made just as the account changed its address.
  if (user?.id !== link.userId) throw spentLink();
  const userId = user.id;
  const factor = await checkSecondFactor(services, userId, code, client.address, "mailbox");
  const passwordHash = await setPassword(
    { services, actor: { kind: "operator", userId, name: user.name } },
    password,
    `Reset the password by mail, from ${client.address}.`,
    (db) => spendLink(db, link),
  );
  return openSignIn(services, { userId, passwordHash, factor }, undefined, client);
}
