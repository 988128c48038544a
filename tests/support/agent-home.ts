// A scratch HOME in which any of the four real CLIs talks only to the scripted model.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "@handback/protocol/tasks/vocabulary";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { CLIS_FOLDER, requireService } from "../../infra/test-programs.mjs";
import { MADE_UP_KEY, makeClaudeCodeHome } from "./claude-code.ts";
import { readFiles } from "./claude-code-configuration.ts";

export interface AgentHomeOptions {
  /** The scripted model's `url`. */
  modelUrl: string;
  /** Those that are installed. Pi needs a newer Node, and so the tag "services". */
  agents: readonly Agent[];
  /** In any other folder a CLI first asks whether to trust it. Pi asks only where there is, say, a `.pi/settings.json`. */
  trustedFolders?: string[];
  /** By default a command runs without a prompt. Pi never has one. */
  permissionPrompts?: boolean;
}

export interface AgentHome {
  home: string;
  /** The whole environment for a relay or a CLI under test. Nothing in it is inherited. */
  environment: Record<string, string>;
  /** Equal before and after a run unless something changed the configuration, here or in a trusted folder. */
  snapshotConfiguration(): Record<string, unknown>;
}

/** Relative to HOME or to a project's folder. No CLI writes these by itself. */
const CONFIGURATION_PATHS = [
  ...["AGENTS.md", ".agents", ".github"],
  ...[".codex/hooks.json", ".codex/rules", ".codex/AGENTS.md"],
  ...["mcp-config.json", "settings.json", "permissions-config.json", "hooks", "installed-plugins"].map(
    (name) => `.copilot/${name}`,
  ),
  ...["mcp.json", "trust.json", "models.json", "extensions"].flatMap((name) => [`.pi/${name}`, `.pi/agent/${name}`]),
];

const parseCommented = (text: string) => JSON.parse(text.replace(/^\/\/.*/gm, ""));

/** Files in which a CLI keeps its own notes beside the user's choices, with the keys of those notes. */
const SHARED_FILES = [
  { path: ".codex/config.toml", parse: parseToml, notes: /^(tui|notice)$/ },
  { path: ".copilot/config.json", parse: parseCommented, notes: /^firstLaunchAt$|Shown$|Done$/ },
  { path: ".pi/agent/settings.json", parse: JSON.parse, notes: /^lastChangelogVersion$/ },
];

export function makeAgentHome(options: AgentHomeOptions): AgentHome {
  const { modelUrl, agents, trustedFolders = [], permissionPrompts = false } = options;
  const claude = makeClaudeCodeHome({
    modelUrl,
    trustedFolders,
    askBeforeEdits: permissionPrompts,
    allow: permissionPrompts ? [] : ["Bash"],
    claude: agents.includes("claude") ? "real" : "missing",
  });
  const { home } = claude;
  const files = {
    ...codexFiles(options),
    ...piFiles(options),
    ".copilot/config.json": JSON.stringify({ trustedFolders }),
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  for (const agent of agents) if (agent !== "claude") install(home, agent, variablesOf(agent, options));
  return {
    home,
    environment: claude.environment,
    snapshotConfiguration: () => ({ ...claude.snapshotConfiguration(), ...snapshot(home, trustedFolders) }),
  };
}

/** A script sets the variables, so that the CLI stays on loopback whatever its launcher drops. */
function install(home: string, agent: Agent, variables: Record<string, string>): void {
  const node = agent === "pi" ? requireService("node") : process.execPath;
  const script = [
    "#!/bin/sh",
    ...Object.entries(variables).map(([name, value]) => `export ${name}='${value}'`),
    `exec '${node}' '${join(CLIS_FOLDER, "node_modules", ".bin", agent)}' "$@"\n`,
  ];
  writeFileSync(join(home, ".local", "bin", agent), script.join("\n"), { mode: 0o755 });
}

function variablesOf(agent: Agent, { modelUrl, permissionPrompts }: AgentHomeOptions): Record<string, string> {
  if (agent === "codex") return { SCRIPTED_MODEL_KEY: MADE_UP_KEY };
  if (agent === "pi") return { PI_OFFLINE: "1" };
  return {
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    // Otherwise Copilot unpacks over 200 MB of itself into every HOME.
    COPILOT_PKG_CACHE_HOME: join(CLIS_FOLDER, "node_modules", ".cache", "copilot"),
    COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
    COPILOT_PROVIDER_API_KEY: MADE_UP_KEY,
    COPILOT_MODEL: "gpt-4.1",
    // "true" would trust every folder as well.
    ...(!permissionPrompts && { COPILOT_ALLOW_ALL: "1" }),
  };
}

function codexFiles({ modelUrl, trustedFolders = [], permissionPrompts }: AgentHomeOptions): Record<string, string> {
  const provider = {
    name: "Scripted",
    base_url: `${modelUrl}/v1`,
    wire_api: "responses",
    env_key: "SCRIPTED_MODEL_KEY",
    // Otherwise it tries a refused key five more times.
    stream_max_retries: 0,
  };
  const configuration = {
    model: "scripted",
    model_provider: "scripted",
    check_for_update_on_startup: false,
    approval_policy: permissionPrompts ? "on-request" : "never",
    sandbox_mode: permissionPrompts ? "workspace-write" : "danger-full-access",
    analytics: { enabled: false },
    feedback: { enabled: false },
    features: { plugins: false },
    model_providers: { scripted: provider },
    projects: Object.fromEntries(trustedFolders.map((folder) => [folder, { trust_level: "trusted" }])),
  };
  return { ".codex/config.toml": toToml(configuration) };
}

function piFiles({ modelUrl, trustedFolders = [] }: AgentHomeOptions): Record<string, string> {
  const provider = {
    baseUrl: `${modelUrl}/v1`,
    api: "openai-completions",
    apiKey: MADE_UP_KEY,
    compat: { sendSessionAffinityHeaders: true },
    models: [{ id: "scripted", input: ["text", "image"] }],
  };
  return {
    ".pi/agent/models.json": JSON.stringify({ providers: { scripted: provider } }),
    ".pi/agent/settings.json": JSON.stringify({ defaultProvider: "scripted", defaultModel: "scripted" }),
    ".pi/agent/trust.json": JSON.stringify(Object.fromEntries(trustedFolders.map((folder) => [folder, true]))),
  };
}

function snapshot(home: string, projectFolders: string[]): Record<string, unknown> {
  const folders = [home, ...projectFolders];
  const whole = folders.flatMap((folder) => CONFIGURATION_PATHS.flatMap((path) => readFiles(join(folder, path))));
  const choices = SHARED_FILES.flatMap(({ path, parse, notes }) =>
    folders
      .map((folder) => join(folder, path))
      .filter(existsSync)
      .map((file) => [
        file,
        Object.fromEntries(Object.entries(parse(readFileSync(file, "utf8"))).filter(([key]) => !notes.test(key))),
      ]),
  );
  return Object.fromEntries([...whole, ...choices]);
}
