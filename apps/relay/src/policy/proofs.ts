/** Establishes who sent a command, from the keys that this computer has accepted. */
import { ACTIONS, isViewing, powerOf } from "@handback/protocol/commands/actions";
import type { OpenedCommand } from "@handback/protocol/commands/signatures";
import { passkeyFingerprint } from "@handback/protocol/commands/signatures";
import { orderDigest } from "@handback/protocol/commands/signed-text";
import { Refusal } from "@handback/protocol/refusal";
import { type Decision, decide, decideAllowance, isHere, type Power } from "@handback/protocol/trust/decide";
import type { PasskeyAssertion } from "@handback/protocol/trust/passkeys";
import { acceptedFingerprints, acceptedPasskeys, isAccepted, pairingFile } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { Settings } from "../store/settings.ts";
import type { Identity, Job } from "./ledger.ts";
import type { LinkedBrowsers } from "./linked-browsers.ts";
import { ViewingPasses } from "./viewing-passes.ts";

export class Proofs {
  private readonly passes: ViewingPasses;

  constructor(
    private readonly parts: { paths: Paths; settings: Pick<Settings, "trust">; browsers: LinkedBrowsers },
    private readonly now: () => number,
  ) {
    this.passes = new ViewingPasses(parts, now);
  }

  /** The best proof that the command carries. Refuses one with a touch that does not count. */
  async identify(opened: OpenedCommand): Promise<Identity> {
    const { order, sender, browserKey: signer, viewingSigner } = opened;
    const { paths, settings, browsers } = this.parts;
    const { name } = sender;
    if (sender.kind === "agent") return { name, proof: "agent" };
    const browserKey = signer ?? undefined;
    // Noting a browser's use is a write, and a Stop must work on a full disk.
    const isLinked =
      browserKey !== undefined &&
      (order.action.type === "stop"
        ? browsers.keys(order.computerId).includes(browserKey)
        : browsers.use(order.computerId, browserKey));
    const bare: Identity = { name, proof: isLinked ? "linked_browser" : "none", browserKey };
    if (isHere(bare.proof, settings.trust())) return bare;
    const passes = isViewing(order.action) ? this.passes : undefined;
    const passkey = sender.passkey ? await this.takeTouch(opened, sender.passkey) : passes?.passkeyFor(viewingSigner);
    if (passkey) return { ...bare, proof: "passkey", passkey };
    const authenticator = isAccepted(paths, sender.authenticator)
      ? sender.authenticator
      : passes?.authenticatorFor(signer);
    return authenticator ? { ...bare, proof: "code", authenticator } : bare;
  }

  /** For a view that was let through. Only a fresh code starts the 12 hours, so using them does not extend them. */
  grantViewing({ order, sender }: OpenedCommand, { browserKey, authenticator }: Identity): void {
    if (!browserKey || !authenticator || sender.kind !== "person" || sender.authenticator !== authenticator) return;
    this.passes.grant(order.computerId, { browserKey, authenticator }, this.now());
  }

  /** What today's settings and keys make of someone who was let in earlier. */
  decideAgain(
    power: Power,
    { proof, authenticator, browserKey = "", passkey = "" }: Identity,
    rule: typeof decide = decide,
  ): Decision {
    const { paths, settings, browsers } = this.parts;
    const linked = browsers.keys(pairingFile(paths).read()?.computerId ?? "");
    const hasLapsed =
      (proof === "code" && !isAccepted(paths, authenticator)) ||
      (proof === "passkey" && !acceptedFingerprints(paths).includes(passkey)) ||
      (proof === "linked_browser" && !linked.includes(browserKey));
    return rule(power, hasLapsed ? "none" : proof, settings.trust());
  }

  /** Whether today's settings and keys would let it run. */
  isStillAllowed({ action, askedBy, allowedBy }: Pick<Job, "action" | "askedBy" | "allowedBy">): boolean {
    // Neither rests on a key: one has its secret, and the other is what an agent may do without asking.
    if (action.type === "link_browser" || (askedBy.proof === "agent_here" && !allowedBy)) return true;
    const power = powerOf(action);
    const asked = this.decideAgain(power, askedBy);
    const decision =
      allowedBy && asked.verdict === "wait" ? this.decideAgain(power, allowedBy, decideAllowance) : asked;
    return decision.verdict === "run";
  }

  /** For a job that was cut short, or has waited for the server. */
  checkStillAllowed(job: Job): void {
    if (this.isStillAllowed(job)) return;
    throw new Refusal("refused", "The computer's settings or keys changed while this was held up. Send it again.");
  }

  review(): void {
    this.passes.review();
  }

  /** The viewing that a touch gives counts from when its order was written, however long the server held that back. */
  private async takeTouch({ order, orderText }: OpenedCommand, assertion: PasskeyAssertion): Promise<string> {
    const passkey = await verifyTouch(this.parts.paths, orderText, assertion);
    const { computerId, viewingKey, expiresAt, action } = order;
    const since = Math.min(this.now(), expiresAt - ACTIONS[action.type].lifetime.milliseconds);
    if (viewingKey) this.passes.grant(computerId, { viewingKey, passkey }, since);
    return passkey;
  }
}

/**
 * This computer's own check of a passkey, which goes by nothing from the server. Returns the passkey's fingerprint.
 * The challenge is the order's whole text, with its id, computer and expiry, so the
 * ledger that takes an order once also takes its touch once.
 */
async function verifyTouch(paths: Paths, orderText: string, assertion: PasskeyAssertion): Promise<string> {
  const { findAssertionFault } = await import("@handback/protocol/trust/verify-assertion");
  const passkey = acceptedPasskeys(paths).find(({ credentialId }) => credentialId === assertion.credentialId);
  if (!passkey) throw new Refusal("refused", "The computer has not accepted that passkey.");
  const fault = await findAssertionFault(assertion, passkey, await orderDigest(orderText));
  if (fault) throw new Refusal("refused", `The passkey's touch does not count for this order. ${fault}.`);
  const fingerprint = passkeyFingerprint(passkey);
  if (!acceptedFingerprints(paths).includes(fingerprint))
    throw new Refusal("refused", "That passkey was just removed.");
  return fingerprint;
}
