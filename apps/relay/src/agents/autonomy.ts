/** How much a program may do without asking a person, on one scale for the modes of every CLI. */
import { z } from "zod";

/** From the least to the most. */
const LEVELS = ["asks", "edits", "sandboxed", "reviewed", "anything"] as const;
export type Level = (typeof LEVELS)[number];

const WORDS: Record<Level, string> = {
  asks: "only read",
  edits: "edit files",
  sandboxed: "run commands in a sandbox",
  reviewed: "do what a model approves",
  anything: "do anything",
};

/** The true level lies between these two. `isFixed`: nothing in the session can change it. */
export const autonomy = z.object({ least: z.enum(LEVELS), most: z.enum(LEVELS), isFixed: z.boolean().optional() });
export type Autonomy = z.output<typeof autonomy>;

export const UNKNOWN: Autonomy = { least: "asks", most: "anything" };
export const NEVER_ASKS: Autonomy = { least: "anything", most: "anything", isFixed: true };

export function exactly(level: Level): Autonomy {
  return { least: level, most: level };
}

/** For a program that is in one of these modes. */
export function anyOf(...modes: Autonomy[]): Autonomy {
  return {
    least: LEVELS.find((level) => modes.some(({ least }) => least === level)) ?? UNKNOWN.least,
    most: LEVELS.findLast((level) => modes.some(({ most }) => most === level)) ?? UNKNOWN.most,
  };
}

/** Says how the target may do more than the caller, if it may. Any doubt about either counts against the caller. */
export function describeExcess(target: Autonomy, caller: Autonomy): string | undefined {
  if (LEVELS.indexOf(target.most) <= LEVELS.indexOf(caller.least)) return undefined;
  return `unasked, it may ${WORDS[target.most]}, and the agent that asks may ${WORDS[caller.least]}`;
}
