/** Hands one message to the mail server. */
import { createTransport } from "nodemailer";
import type { MailSettings } from "../config/mail.ts";
import type { Message } from "./mail.ts";

/** For each step of the talk with a server that has gone silent. */
const TIMEOUT_MILLISECONDS = 20_000;

export async function deliver(settings: MailSettings, to: string, { subject, text }: Message): Promise<void> {
  const { host, port, tls, login, from } = settings;
  const transport = createTransport({
    host,
    port,
    auth: login,
    secure: tls === "implicit",
    requireTLS: tls === "required",
    ignoreTLS: tls === "off",
    connectionTimeout: TIMEOUT_MILLISECONDS,
    greetingTimeout: TIMEOUT_MILLISECONDS,
    socketTimeout: TIMEOUT_MILLISECONDS,
  });
  await transport.sendMail({
    from,
    to: { name: "", address: to },
    subject,
    text,
    headers: { "Auto-Submitted": "auto-generated" },
  });
}

export interface Failure {
  /** The server will never take mail for this recipient. Anything else may pass, or be mended by the operator. */
  isFinal: boolean;
  /** For the log. */
  reason: string;
}

export function describeFailure(error: unknown): Failure {
  const { command, responseCode = 0, message } = error as Error & { command?: string; responseCode?: number };
  // Servers quote the recipient in their answers.
  return { isFinal: command === "RCPT TO" && responseCode >= 500, reason: message.replace(/\S+@\S+/g, "(address)") };
}
