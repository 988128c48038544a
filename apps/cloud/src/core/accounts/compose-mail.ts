/** The words of the mails about an account. They hold nothing that a stranger typed. */
import { count } from "@handback/protocol/wording";
import type { Message, QueuedMail } from "../../platform/mail/mail.ts";
import type { Services } from "../services.ts";
import { signInAddress } from "./addresses.ts";
import { MAILED_LINKS, makeLink } from "./mailed-links.ts";
import { DISABLED } from "./require-enabled.ts";

const NOT_YOU = "If that was not you, ignore this mail. Nothing has changed.";

function message(subject: string, ...paragraphs: string[]): Message {
  return { subject, text: `${[...paragraphs, NOT_YOU].join("\n\n")}\n` };
}

function lasts(purpose: keyof typeof MAILED_LINKS): string {
  return `The link works once, for ${count(MAILED_LINKS[purpose].hours, "hour")}.`;
}

/** Null if there is nobody to tell. */
export async function composeMail(services: Services, queued: QueuedMail): Promise<Message | null> {
  if (queued.kind === "invitation") return queued;
  const { url } = services.config;
  const email = queued.to;
  if (queued.kind === "address-changed") {
    const text = `The Handback account for this address at ${url} now has another address. If you did not change it, tell the server's operator.\n`;
    return { subject: "Your Handback address was changed", text };
  }
  const user = await services.database.asServer((db) => db.user.findUnique({ where: { email } }));

  if (queued.kind === "sign-up") {
    const asked = `Someone asked to create a Handback account for this address at ${url}.`;
    if (user) {
      const advice = `There is one already. Sign in at ${url}/signin, or choose a new password at ${url}/reset.`;
      return message("You already have a Handback account", asked, advice);
    }
    const link = await makeLink(services, "sign-up", { email });
    const whole = queued.invitation ? `${link}/${encodeURIComponent(queued.invitation)}` : link;
    return message("Finish creating your Handback account", `${asked} To finish, open:`, whole, lasts("sign-up"));
  }

  if (queued.kind === "verify") {
    const { userId, from = email } = queued;
    const asker = await services.database.asServer((db) => db.user.findUnique({ where: { id: userId } }));
    if (!asker || signInAddress(asker) !== from) return null;
    const asked = `Someone asked to verify this address for their Handback account at ${url}.`;
    if (user && user.id !== userId)
      return message("You already have a Handback account", asked, "Another account has this address, and keeps it.");
    const link = await makeLink(services, "verify", { email, userId });
    return message("Verify your address for Handback", `${asked} To do so, open:`, link, lasts("verify"));
  }

  if (!user) return null;
  const asked = `Someone asked to reset the password of the Handback account for this address at ${url}.`;
  if (user.disabledAt) return message("Your Handback account is disabled", asked, DISABLED);
  // The account may be someone else's, who mistyped their address or took this one.
  if (!user.emailVerifiedAt) {
    const advice =
      "That account has never verified this address, so mail cannot reset it. Ask the server's operator. If you are still signed in somewhere, verify the address in Settings and ask again.";
    return message("Your Handback password cannot be reset by mail", asked, advice);
  }
  const link = await makeLink(services, "reset", { email, userId: user.id });
  return message("Reset your Handback password", `${asked} To choose a new one, open:`, link, lasts("reset"));
}
