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
  | ({ kind: "invitation" } & Message)
  | { kind: "sign-up"; invitation?: string | undefined }
  | { kind: "reset" }
  | { kind: "verify"; userId: string }
);

export interface Mail {
  /**
   * Returns once the mail is stored, so call it outside a transaction. `asker` is an account's id, or a visitor's
   * network address. Refuses with `throttled` if they or the recipient have had their share, and with `invalid_input`
   * for an address that takes no mail.
   */
  send(queued: QueuedMail, asker: string): Promise<void>;
  /** Delivers until the returned function is called. A mail for which `write` gives null is dropped. */
  work(write: (queued: QueuedMail) => Promise<Message | null>): Promise<() => Promise<void>>;
}
