/** What a computer would make of an order from this browser, going by its description. It still decides for itself. */
import type { AuthenticatorIdentity } from "@handback/protocol/commands/order";
import type { ComputerDescription } from "@handback/protocol/link/description";
import { decide, type Power } from "@handback/protocol/trust/decide";
import type { UsablePasskey } from "../browser/account.tsx";
import { type FreshCode, ProofWanted } from "../browser/fresh-code.ts";

/** What no code or touch can get past. `command` is `here` where no browser counts as here. */
export type Obstacle = "here" | "command" | "passkey" | "passkey_not_accepted" | "no_authenticator" | "not_accepted";

export interface Access {
  isLinked: boolean;
  /** The computer still knows a key that this browser was linked with, and no longer holds. */
  hasLostKey?: boolean;
  /** It would ask its owner first. */
  waits: boolean;
  /** If it wants a proof, the authenticators that it takes a code from, and the passkeys that it takes a touch of. */
  codeFrom: AuthenticatorIdentity[];
  passkeys: UsablePasskey[];
  obstacle: Obstacle | null;
}

export const LOST_KEY = "Its stored key was deleted, as Safari does after 7 days without a visit.";

interface Asker {
  isLinked: boolean;
  authenticators: readonly AuthenticatorIdentity[];
  passkeys: readonly UsablePasskey[];
}

export function expectAccess(
  description: Pick<ComputerDescription, "trust" | "authenticators" | "passkeys"> | null,
  power: Power,
  asker: Asker,
  rule = decide,
): Access {
  const { isLinked } = asker;
  const open: Access = { isLinked, waits: false, codeFrom: [], passkeys: [], obstacle: null };
  if (!description) return open;
  const { trust } = description;
  const plain = rule(power, isLinked ? "linked_browser" : "none", trust);
  if (plain.verdict !== "refuse") return { ...open, waits: plain.verdict === "wait" };
  const best = rule(power, "passkey", trust);
  if (best.verdict === "refuse") return { ...open, obstacle: trust.twoFactor === "passkey" ? "command" : "here" };
  const takesCode = rule(power, "code", trust).verdict !== "refuse";
  const authenticators = takesCode ? asker.authenticators : [];
  const codeFrom = authenticators.filter(({ id }) => description.authenticators.includes(id));
  const passkeys = asker.passkeys.filter(({ fingerprint }) => description.passkeys.includes(fingerprint));
  if (codeFrom.length + passkeys.length > 0) return { ...open, waits: best.verdict === "wait", codeFrom, passkeys };
  if (authenticators.length > 0) return { ...open, obstacle: "not_accepted" };
  if (asker.passkeys.length > 0) return { ...open, obstacle: "passkey_not_accepted" };
  return { ...open, obstacle: takesCode ? "no_authenticator" : "passkey" };
}

/** Whether the user has to give a touch or a code first. */
export function lacksProof({ codeFrom, passkeys }: Access, fresh: FreshCode | null): boolean {
  return codeFrom.length + passkeys.length > 0 && !codeFrom.some(({ id }) => id === fresh?.authenticator);
}

function codeReason({ codeFrom }: Access, fresh: FreshCode | null): string {
  const wanted = `The computer wants a code from ${codeFrom.map(({ name }) => name).join(" or ")}.`;
  if (!fresh) return wanted;
  const isRecovery = !fresh.authenticator && !fresh.isPasskey;
  return `${wanted} ${isRecovery ? "A recovery code does not count there." : "It has not accepted the one that you last used."}`;
}

export function proofWanted(access: Access, fresh: FreshCode | null, reason?: string): ProofWanted {
  const ways = { touch: access.passkeys.length > 0, code: access.codeFrom.length > 0 };
  const usual = ways.touch ? "The computer wants your passkey for that." : codeReason(access, fresh);
  const lost = ` This browser is no longer linked to it. ${LOST_KEY} To link it again, run handback open there.`;
  return new ProofWanted(reason ?? `${usual}${access.hasLostKey ? lost : ""}`, ways);
}
