// Whom a way into the server is for. Each entry in entries/ is one of these, around input that works for that person.
import type { Scene } from "./scene.ts";

/** All but the last two are, or were, in the scene's workspace. Whatever is someone's own there is the member's. */
export type Who = "member" | "admin" | "owner" | "removed" | "stranger" | "visitor";

/** A value, or a way to make one. It may add to the scene, which is put back afterwards. */
type Input = object | string | ((scene: Scene) => unknown);

export interface Rule {
  input: Input;
  /** It must work for them, or the refusals would prove nothing. */
  allowed?: Who;
  /** They are refused, learn nothing and change no row. */
  denied: Who[];
  /** They may get an answer, but learn nothing and change no row of the member's or the workspace's. */
  harmless: Who[];
  /** Laid over the input for everyone but the allowed. */
  forged?: object;
  /** Its input names no workspace, but a relay's call of it does. */
  isInCallersWorkspace?: boolean;
  /** Why a repeat of it may add a row. Any other call must add none when it is repeated with its request id. */
  addsAgain?: string;
}

const OUTSIDERS: Who[] = ["stranger", "removed", "visitor"];
const TEAMMATES: Who[] = ["admin", "owner"];
const BELOW = { member: [], admin: ["member"], owner: ["member", "admin"] } satisfies Record<string, Who[]>;

/** The workspace's, from this role up. */
export function shared(input: Input = {}, role: keyof typeof BELOW = "member"): Rule {
  return { input, allowed: role, denied: [...OUTSIDERS, ...BELOW[role]], harmless: [] };
}

/** Like `shared`, for what only reads. A teammate's answer is also searched for what is the member's alone. */
export function readable(input: Input = {}): Rule {
  return { ...shared(input), harmless: ["owner"] };
}

/** It names something of the member's own, which no role opens to a teammate. */
export function own(input: Input = {}): Rule {
  return { input, allowed: "member", denied: [...OUTSIDERS, ...TEAMMATES], harmless: [] };
}

/** It acts only on whoever calls. */
export function self(input: Input = {}): Rule {
  return { input, allowed: "member", denied: ["visitor"], harmless: ["stranger", "removed"] };
}

/** Like `self`, where a teammate's call changes nothing of their own either. */
export function lists(input: Input = {}): Rule {
  return { ...self(input), harmless: ["stranger", "removed", "owner"] };
}

/** A tool that acts on whichever workspace its caller is in. */
export function callersWorkspace(rule: Rule): Rule {
  return { ...rule, isInCallersWorkspace: true };
}

/** One that is not safe to repeat, and why that does no harm. */
export function addsAgain(why: string, rule: Rule): Rule {
  return { ...rule, addsAgain: why };
}

/** It takes no sign-in, but a secret that the others have to make up. */
export function proven(input: Input, forged: object): Rule {
  return { input, allowed: "member", denied: [...OUTSIDERS, ...TEAMMATES], harmless: [], forged };
}

/** For anyone. */
export function open(input: Input = {}): Rule {
  return { input, denied: [], harmless: OUTSIDERS };
}

/** One subject's entries, by the entry point that they use. entry-points.ts says what each takes as input. */
export type Entries = Partial<
  Record<
    "tools" | "actions" | "orders" | "pages" | "routes" | "calls" | "facts" | "relayMessages" | "pageMessages",
    Record<string, Rule>
  >
>;

/** An action's arguments, for one that takes the workspace first. */
export function here(input: Input = {}) {
  return async (scene: Scene) => [scene.workspaceId, typeof input === "function" ? await input(scene) : input];
}

/** A path inside the workspace. */
export function at(path: string) {
  return (scene: Scene) => `/w/${scene.workspaceId}${path}`;
}
