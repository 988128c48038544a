/** This computer's settings. They are read from disk at each use, so a change counts at once. */
import { filled, list, parseInput, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { asHostName } from "@handback/protocol/sessions/apps";
import { AGENTS, type Agent, PROGRAMS, type Program } from "@handback/protocol/tasks/vocabulary";
import {
  DEFAULT_TRUST,
  REMOTE_START_VALUES,
  type TrustSettings,
  TWO_FACTOR_VALUES,
} from "@handback/protocol/trust/settings";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Paths } from "./paths.ts";
import { StoredFile } from "./stored-file.ts";

const DEFAULT_MAX_SESSIONS = 20;
/** More terminals than a computer can serve. */
const MOST_SESSIONS = 1000;

export type SettingValue = string | number | string[];

interface Setting<Value extends SettingValue = SettingValue> {
  schema: z.ZodType<Value>;
  standard: Value;
  /** Turns what was typed into something for the schema to check. */
  fromText(typed: string): unknown;
}

function choice<const Value extends string>(values: readonly Value[], standard: Value): Setting<Value> {
  return { schema: z.enum(values), standard, fromText: (typed) => typed.toLowerCase() };
}

/** A JSON list, or plain words. Quotes are refused, since no shell will be there to read them. */
export function readWords(typed: string, subject: string = ""): unknown {
  if (!/^\[|["']/.test(typed)) return typed.split(/\s+/).filter(Boolean);
  try {
    return JSON.parse(typed);
  } catch {
    throw new Refusal("invalid_input", `${subject}takes plain words, or a JSON list such as ["one", "two words"].`);
  }
}

const SESSIONS_RANGE = `must be a whole number from 1 to ${MOST_SESSIONS}`;
const TWO_FACTOR = choice(TWO_FACTOR_VALUES, DEFAULT_TRUST.twoFactor);
const REMOTE_START = choice(REMOTE_START_VALUES, DEFAULT_TRUST.remoteStart);
const AGENT_ACCESS = choice(["auto", "confirm", "off"], "auto");
const AGENT_TOOLS = choice(["on", "off"], "on");
const KEEP_AWAKE = choice(["on", "off"], "on");
const DEFAULT_AGENT = choice(PROGRAMS, "claude");
const STARTUP_SCRIPT: Setting<string> = {
  schema: text(LIMITS.summary),
  standard: "",
  fromText: (typed) => typed.replaceAll("\r\n", "\n"),
};
const PREVIEW_HOST: Setting<string> = {
  schema: z
    .string()
    .refine(
      (host) => host === "" || asHostName(host) === host,
      "must be a host name alone, such as laptop.tail1234.ts.net",
    ),
  standard: "",
  fromText: (typed) => asHostName(typed) ?? typed,
};
const MAX_SESSIONS: Setting<number> = {
  schema: z.int(SESSIONS_RANGE).min(1, SESSIONS_RANGE).max(MOST_SESSIONS, SESSIONS_RANGE),
  standard: DEFAULT_MAX_SESSIONS,
  fromText: Number,
};
const AGENT_ARGUMENTS: Setting<string[]> = {
  schema: list(text(LIMITS.summary), LIMITS.list),
  standard: [],
  fromText: readWords,
};

function agentCommand(agent: Agent): Setting<string> {
  return { schema: filled(LIMITS.path), standard: agent, fromText: String };
}

const SETTINGS = new Map<string, Setting>([
  ["two-factor", TWO_FACTOR],
  ["remote-start", REMOTE_START],
  ["agent-access", AGENT_ACCESS],
  ["agent-tools", AGENT_TOOLS],
  ["default-agent", DEFAULT_AGENT],
  ["startup-script", STARTUP_SCRIPT],
  ["max-sessions", MAX_SESSIONS],
  ["keep-awake", KEEP_AWAKE],
  ["preview-host", PREVIEW_HOST],
  ...AGENTS.flatMap((agent): [string, Setting][] => [
    [`agents.${agent}.command`, agentCommand(agent)],
    [`agents.${agent}.args`, AGENT_ARGUMENTS],
  ]),
]);

const stored = z.strictObject(Object.fromEntries([...SETTINGS].map(([key, { schema }]) => [key, schema.optional()])));

function findSetting(typedKey: string): [string, Setting] {
  const key = typedKey.trim().toLowerCase();
  const setting = SETTINGS.get(key);
  if (setting) return [key, setting];
  throw new Refusal("not_found", `There is no setting "${typedKey}". There are: ${[...SETTINGS.keys()].join(", ")}.`);
}

/** Checks a setting as it was typed. An empty value stands for the default. */
export function parseSetting(typedKey: string, typedValue: string): Record<string, SettingValue | undefined> {
  const [key, setting] = findSetting(typedKey);
  const typed = typedValue.trim();
  try {
    return { [key]: typed ? parseInput(setting.schema, setting.fromText(typed)) : undefined };
  } catch (error) {
    throw new Refusal("invalid_input", `${key} ${messageOf(error)}`);
  }
}

export class Settings {
  private readonly file: StoredFile<z.output<typeof stored>>;

  constructor(paths: Paths) {
    this.file = new StoredFile(paths.settings, { version: 1, schema: stored });
  }

  list(): Record<string, SettingValue> {
    const values = this.file.read();
    return Object.fromEntries([...SETTINGS].map(([key, setting]) => [key, values?.[key] ?? setting.standard]));
  }

  get(typedKey: string): SettingValue {
    return this.read(...findSetting(typedKey));
  }

  /** Takes what `parseSetting` gives. */
  async change(values: Record<string, SettingValue | undefined>): Promise<void> {
    await this.file.update((current) => ({ ...current, ...values }));
  }

  trust(): TrustSettings {
    return { twoFactor: this.read("two-factor", TWO_FACTOR), remoteStart: this.read("remote-start", REMOTE_START) };
  }

  agentAccess(): "auto" | "confirm" | "off" {
    return this.read("agent-access", AGENT_ACCESS);
  }

  hasAgentTools(): boolean {
    return this.read("agent-tools", AGENT_TOOLS) === "on";
  }

  defaultAgent(): Program {
    return this.read("default-agent", DEFAULT_AGENT);
  }

  startupScript(): string {
    return this.read("startup-script", STARTUP_SCRIPT);
  }

  maxSessions(): number {
    return this.read("max-sessions", MAX_SESSIONS);
  }

  previewHost(): string {
    return this.read("preview-host", PREVIEW_HOST);
  }

  keepsAwake(): boolean {
    return this.read("keep-awake", KEEP_AWAKE) === "on";
  }

  agent(agent: Agent): { command: string; args: string[] } {
    return {
      command: this.read(`agents.${agent}.command`, agentCommand(agent)),
      args: this.read(`agents.${agent}.args`, AGENT_ARGUMENTS),
    };
  }

  private read<Value extends SettingValue>(key: string, setting: Setting<Value>): Value {
    return setting.schema.parse(this.file.read()?.[key] ?? setting.standard);
  }
}
