/** The code that was last entered in this browser, and the request for a new one or for a touch. */
import { Refusal } from "@handback/protocol/refusal";
import { cloudTime } from "./cloud-clock.ts";
import { createStore } from "./store.ts";

export interface FreshCode {
  /** For the socket. Actions have it from a cookie. */
  token: string;
  /** Null for a recovery code or a touch for the server, which count for no computer. */
  authenticator: string | null;
  isPasskey?: boolean;
  until: number;
}

/** A code this close to its end might lapse on the way to the server. */
const MARGIN_MILLISECONDS = 5000;

export const latestCode = createStore<FreshCode | null>(null);

export function noteFreshCode(code: FreshCode | null): void {
  if (code && code.until > (latestCode.get()?.until ?? 0)) latestCode.set(code);
}

export function freshCode(): FreshCode | null {
  const code = latestCode.get();
  return code && code.until > cloudTime() + MARGIN_MILLISECONDS ? code : null;
}

/** When an order with a touch was last answered, by `performance.now()`. */
export const latestTouch = createStore(0);

/** What a computer would take. A touch is given by sending the order again. */
export interface Ways {
  touch: boolean;
  code: boolean;
}

export class ProofWanted extends Refusal {
  readonly ways: Ways;

  constructor(message: string, ways: Ways) {
    super("needs_code", message);
    this.ways = ways;
  }
}

export interface CodeRequest {
  reason: string;
  /** Left out if it is the server that asks, which takes any factor of the account. */
  ways?: Ways | undefined;
  /** What the user was doing. */
  carryOn(): void;
}

/** The prompt shows while this is set. */
export const codeRequest = createStore<CodeRequest | null>(null);
