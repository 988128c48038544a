/** What operations know of mail. */

export interface Message {
  subject: string;
  /** Plain text. */
  text: string;
}

/**
 * A mail that waits to be sent. Those about an account are written only when their turn comes, so asking for one is
 * the same work whether or not the address is registered.
 */
export type QueuedMail = { to: string } & (
  | ({ kind: "invitation"; invitationId?: string } & Message)
  | { kind: "sign-up"; invitation?: string | undefined }
  | { kind: "reset" }
  /** `from` is the account's address, where the mail goes to the one that it is to have instead. */
  | { kind: "verify"; userId: string; from?: string }
  | { kind: "address-changed" }
);

/**
 * What a try to send a mail came to. A `delayed` mail is tried again. The mail server will never take a `refused` one,
 * and did not take a `failed` one in a day of tries.
 */
export type MailOutcome = "sent" | "delayed" | "refused" | "failed";

/** Gives null for a mail that is to be dropped. */
export type WriteMail = (queued: QueuedMail) => Promise<Message | null>;
export type NoteOutcome = (queued: QueuedMail, outcome: MailOutcome) => Promise<void>;

export interface Mail {
  /**
   * Returns once the mail is stored, so call it outside a transaction. `asker` is an account's id, or a visitor's
   * network address. Refuses with `throttled` if they or the recipient have had their share, and with `invalid_input`
   * for an address that takes no mail.
   */
  send(queued: QueuedMail, asker: string): Promise<void>;
  /** Delivers until the returned function is called. */
  work(write: WriteMail, note?: NoteOutcome): Promise<() => Promise<void>>;
}
