/** What a browser gets in place of a page while the database is out of reach. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { RETRY_SECONDS } from "../core/outage.ts";
import { sendPlainPage } from "./plain-page.ts";

/** These need no database, and a sign-in form that is open needs the last two to say what is wrong. */
const STILL_SERVED = /^\/(_next\/static\/|api\/auth\/(csrf|providers)$)/;

/** Also next-auth's session, which would take the failure for a bad cookie and delete that. */
export function needsDatabase({ method, url = "" }: IncomingMessage): boolean {
  return method === "GET" && !STILL_SERVED.test(url);
}

export function sendOutagePage(response: ServerResponse): void {
  response.setHeader("refresh", String(RETRY_SECONDS)).setHeader("retry-after", String(RETRY_SECONDS));
  sendPlainPage(response, 503, {
    title: "Unavailable",
    heading: "Handback cannot reach its database",
    text: "Your agents work on meanwhile, and their reports are kept. This page comes back by itself.",
  });
}
