/** Every MCP tool, declared once for the hosted server, the relay's server and the docs. */

import type { z } from "zod";
import { Refusal } from "../refusal.ts";
import { MANAGING_TOOLS } from "./managing-tools.ts";
import { PLANNING_TOOLS } from "./planning-tools.ts";
import { REVIEWER_TOOLS } from "./reviewer-tools.ts";
import { SESSION_TOOLS } from "./session-tools.ts";
import type { CallerKind, Tool } from "./tool.ts";
import { WORK_TOOLS } from "./work-tools.ts";

const DECLARED = { ...PLANNING_TOOLS, ...SESSION_TOOLS, ...WORK_TOOLS, ...MANAGING_TOOLS, ...REVIEWER_TOOLS };

export type ToolName = keyof typeof DECLARED;
export type ToolInput<Name extends ToolName> = z.output<(typeof DECLARED)[Name]["input"]>;

export const TOOLS: Record<ToolName, Tool> = DECLARED;
export const TOOL_NAMES = Object.keys(DECLARED) as ToolName[];

export function toolsFor(caller: CallerKind): ToolName[] {
  return TOOL_NAMES.filter((name) => TOOLS[name].callers?.includes(caller) ?? caller !== "reviewer");
}

export function findTool(caller: CallerKind, name: string, offered: ToolName[] = toolsFor(caller)): ToolName {
  const found = offered.find((candidate) => candidate === name);
  if (found) return found;
  throw new Refusal("refused", `You have no tool ${JSON.stringify(name)}. Yours are: ${offered.join(", ")}.`);
}
