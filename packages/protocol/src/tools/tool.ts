/** How a tool is declared. */
import type { z } from "zod";

/**
 * A session that a relay launched, the user's own agent through `handback mcp`, a client of `/api/mcp`, or a session
 * that a relay launched for a second opinion.
 */
export const CALLER_KINDS = ["launched", "local", "hosted", "reviewer"] as const;
export type CallerKind = (typeof CALLER_KINDS)[number];

export interface ToolAnswer {
  text: string;
  /** From a reading tool, in the shape that `OUTPUTS` gives. */
  data?: Record<string, unknown> | undefined;
}

export interface Tool {
  description: string;
  input: z.ZodObject;
  /** Becomes the annotations by which clients choose whether to ask their user first. */
  effect: "reads" | "adds" | "overwrites" | "launches";
  /** Every kind but a reviewer, unless given. */
  callers?: readonly CallerKind[];
  /** A launched session's call goes through the relay's outbox, so it works while the cloud is unreachable. */
  queued?: true;
  /** The relay itself answers a launched session's call. */
  atRelay?: true;
}
