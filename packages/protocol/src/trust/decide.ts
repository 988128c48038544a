/** The one function by which a computer decides what to do with a command. */
import type { TrustSettings, TwoFactor } from "./settings.ts";

/** What a command would do. */
export const POWERS = [
  /** A new session on a task. */
  "start",
  /** The same in an agent vendor's cloud, which sends code away. */
  "start_in_cloud",
  /** Any other launch: resuming a session, sending its work back, one with no task, or a queue. */
  "relaunch",
  /** Typing, answering, or changing code. */
  "steer",
  "view",
  /** Stopping or closing a session, or denying a request. */
  "stop",
  /** Setting a folder or a trust setting, or accepting an authenticator. */
  "configure",
] as const;
export type Power = (typeof POWERS)[number];

/** Who asks, as the relay itself established it. */
export const PROOFS = [
  /** The owner, by the `handback` command. */
  "command",
  "linked_browser",
  /** The owner elsewhere, with a passkey that the relay verified. */
  "passkey",
  /** The owner elsewhere, with a fresh code from an authenticator that was accepted here. */
  "code",
  /** The owner elsewhere, on the cloud's word alone. */
  "none",
  /** An agent elsewhere. */
  "agent",
  /** A launched session, or `handback mcp`. */
  "agent_here",
] as const;
export type Proof = (typeof PROOFS)[number];

export const PROOF_WORDS: Record<Proof, string> = {
  command: "with the handback command",
  linked_browser: "from a linked browser",
  passkey: "from elsewhere, with a passkey",
  code: "from elsewhere, with a code",
  none: "from elsewhere, with no second factor",
  agent: "as an agent elsewhere",
  agent_here: "as an agent on that computer",
};

/** What would have got a refused command through. `accepted_code`: the code's authenticator is not accepted there. */
export const NEEDS = ["here", "code", "accepted_code", "passkey"] as const;
export type Need = (typeof NEEDS)[number];

export type Decision = { verdict: "run" } | { verdict: "wait" } | { verdict: "refuse"; needs: Need; reason: string };

const RUN: Decision = { verdict: "run" };
const WAIT: Decision = { verdict: "wait" };

function refuse(needs: Need, reason: string): Decision {
  return { verdict: "refuse", needs, reason };
}

const STRENGTH: Record<TwoFactor, number> = { off: 0, code: 1, passkey: 2 };

/** The cloud serves a linked browser's page, and `passkey` means that the cloud is not trusted. */
export function isHere(proof: Proof, settings: TrustSettings): boolean {
  return proof === "command" || (proof === "linked_browser" && settings.twoFactor !== "passkey");
}

function decideFromElsewhere(power: Power, factor: TwoFactor, { twoFactor, remoteStart }: TrustSettings): Decision {
  if (power === "stop") return RUN;
  if (power === "configure") return refuse("here", "That can be changed only at the computer itself.");
  if (power !== "view" && remoteStart === "refuse") {
    return refuse("here", "The computer takes that from nowhere else: its remote-start setting is refuse.");
  }
  if (twoFactor !== "off" && STRENGTH[factor] < STRENGTH[twoFactor]) {
    return refuse(twoFactor, `The computer wants a ${twoFactor === "code" ? "fresh code" : "passkey"} for that.`);
  }
  if (power === "view") return RUN;
  if (power === "steer") {
    return factor === "off" && remoteStart !== "auto"
      ? refuse("code", "The computer wants a fresh code for that.")
      : RUN;
  }
  return remoteStart === "ask" || power === "start_in_cloud" ? WAIT : RUN;
}

export function decide(power: Power, proof: Proof, settings: TrustSettings): Decision {
  if (isHere(proof, settings)) return RUN;
  const isOpenToAgents =
    proof === "agent" ? power === "start" || power === "start_in_cloud" : power !== "view" && power !== "configure";
  if ((proof === "agent" || proof === "agent_here") && !isOpenToAgents) {
    return refuse("here", "The computer does not take that from an agent.");
  }
  if (proof === "agent_here") return WAIT;
  return decideFromElsewhere(power, proof === "code" || proof === "passkey" ? proof : "off", settings);
}

/** Allowing a request is sending it yourself, from where you are. What would only wait again is refused. */
export function decideAllowance(power: Power, proof: Proof, settings: TrustSettings): Decision {
  if (proof === "agent" || proof === "agent_here") return refuse("here", "Only the owner allows a request.");
  const decision = decide(power, proof, settings);
  return decision.verdict === "wait" ? refuse("here", "That can be allowed only at the computer itself.") : decision;
}
