/** Who an operation acts for. An entry point establishes it; the operation decides what that actor may do. */
import { Refusal } from "@handback/protocol/refusal";
import type { Brief } from "@handback/protocol/tasks/brief";

interface Identity {
  /** The person whose rights it has. */
  userId: string;
  /** How it appears in a history. */
  name: string;
}

/** A second factor that was just given. One with no authenticator counts for no computer: a recovery code, or a touch for the server. */
export interface Factor {
  authenticator: string | null;
  isPasskey?: boolean;
}

export interface Person extends Identity {
  kind: "person";
  email: string;
  signInId: string;
  hasPassword: boolean;
  /** Set if they entered a code in this sign-in in the last 5 minutes, with when that lapses. */
  factor?: (Factor & { until: number }) | undefined;
}

/** Whoever runs `handback-cloud admin`, on behalf of one account. */
export interface Operator extends Identity {
  kind: "operator";
}

export interface HostedAgent extends Identity {
  kind: "hosted";
  /** Its row in `agent_tokens`. */
  tokenId: string;
}

/** The user's own agent, through `handback mcp`. */
export interface LocalAgent extends Identity {
  kind: "local";
  computerId: string;
}

/** A relay, speaking for itself or for its owner at the command line. */
export interface Relay extends Identity {
  kind: "computer";
  computerId: string;
}

export interface LaunchedAgent extends Identity {
  kind: "launched";
  computerId: string;
  projectId: string;
  sessionId: string;
  run: number;
  taskId: string | null;
  /** Its task as it was approved, or as it was when the session took it. */
  brief: Brief | null;
  /** Its call waited in the relay's outbox, and it has long had an answer. */
  late: boolean;
}

export type AgentActor = HostedAgent | LocalAgent | LaunchedAgent;
export type Actor = Person | Operator | Relay | AgentActor;

export function isAgent(actor: Actor): actor is AgentActor {
  return actor.kind === "hosted" || actor.kind === "local" || actor.kind === "launched";
}

/** The computer that the actor is on, if Handback knows one. */
export function computerOf(actor: Actor): string | undefined {
  return "computerId" in actor ? actor.computerId : undefined;
}

export function requireActor<Kind extends Actor["kind"]>(
  actor: Actor,
  ...kinds: Kind[]
): Extract<Actor, { kind: Kind }> {
  if (!kinds.includes(actor.kind as Kind)) throw new Refusal("refused", "You may not do that.");
  return actor as Extract<Actor, { kind: Kind }>;
}
