/** The programs that this relay can launch. */
import type { Agent, Program } from "@handback/protocol/tasks/vocabulary";
import type { Adapter, ProgramAdapter } from "./adapter.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { pi } from "./pi/adapter.ts";
import { shell } from "./shell.ts";

export const AGENT_ADAPTERS: Record<Agent, Adapter> = { claude, codex, copilot, pi };
export const PROGRAM_ADAPTERS: Record<Program, ProgramAdapter> = { ...AGENT_ADAPTERS, shell };
export const ADAPTERS: readonly Adapter[] = Object.values(AGENT_ADAPTERS);
