// A scratch HOME in which the real Claude Code talks only to the scripted model.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLAUDE_CODE, findProgram } from "../../infra/test-programs.mjs";
import { type ClaudeConfiguration, snapshotClaudeConfiguration } from "./claude-code-configuration.ts";
import { BARE_PATH, writeProfile } from "./desktop.ts";
import { makeScratchFolder } from "./scratch.ts";

export const MADE_UP_KEY = "made-up-key-for-the-scripted-model";
/** Claude Code remembers an approved key by this many of its last characters. */
const APPROVED_KEY_LENGTH = 20;

export interface ClaudeCodeOptions {
  /** The scripted model's `url`. */
  modelUrl: string;
  /** In any other folder, Claude Code first asks whether to trust it. */
  trustedFolders?: string[];
  /** By default file edits need no prompt. */
  askBeforeEdits?: boolean;
  /** Further permission rules that need no prompt, such as `Bash(git commit:*)`. */
  allow?: string[];
  /** What `claude` is: the real one (the default), absent, or a shell script that starts with its `#!` line. */
  claude?: "real" | "missing" | { script: string };
}

export interface ClaudeCodeHome {
  home: string;
  /** The whole environment for a relay or a `claude` under test. Nothing in it is inherited. */
  environment: Record<string, string>;
  /** Equal before and after a run unless something changed the configuration, here or in a trusted folder. */
  snapshotConfiguration(): ClaudeConfiguration;
}

export function makeClaudeCodeHome(options: ClaudeCodeOptions): ClaudeCodeHome {
  const home = makeScratchFolder("home");
  const programs = join(home, ".local", "bin");
  const variables = {
    ANTHROPIC_BASE_URL: options.modelUrl,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  const links = join(home, ".local", "links");
  linkTools(links);
  installClaude(programs, options.claude ?? "real");
  writeConfiguration(home, options, variables);
  // PATH is replaced, not extended: /etc/profile may add folders that hold this computer's own `claude`.
  const PATH = `${programs}:${links}:${BARE_PATH}`;
  writeProfile(home, PATH);
  return {
    home,
    environment: { HOME: home, SHELL: "/bin/bash", PATH, LANG: "C.UTF-8", ...variables },
    snapshotConfiguration: () => snapshotClaudeConfiguration(home, options.trustedFolders ?? []),
  };
}

/** Apart from the folder that tests write stand-ins to, since a write through a link would replace the real program. */
function linkTools(folder: string): void {
  const git = findProgram(["git"]);
  if (!git) throw new Error("The tests need git on PATH.");
  mkdirSync(folder, { recursive: true });
  symlinkSync(process.execPath, join(folder, "node"));
  symlinkSync(git, join(folder, "git"));
}

function installClaude(folder: string, claude: NonNullable<ClaudeCodeOptions["claude"]>): void {
  mkdirSync(folder, { recursive: true });
  if (claude === "real") symlinkSync(CLAUDE_CODE, join(folder, "claude"));
  else if (claude !== "missing") {
    // The relay asks for the version before a launch, which the script must not take for the launch itself.
    const script = claude.script.replace("\n", `\n[ "$1" = --version ] && exec echo '9.9.9 (Claude Code)'\n`);
    writeFileSync(join(folder, "claude"), script, { mode: 0o755 });
  }
}

function writeConfiguration(home: string, options: ClaudeCodeOptions, variables: Record<string, string>): void {
  const trusted = (options.trustedFolders ?? []).map((folder) => [folder, { hasTrustDialogAccepted: true }]);
  const state = {
    hasCompletedOnboarding: true,
    // Otherwise a dialog that offers auto mode opens after the first turn and takes the next Enter.
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-APPROVED_KEY_LENGTH)], rejected: [] },
    projects: Object.fromEntries(trusted),
  };
  const settings = {
    // Repeated here so that Claude Code stays on loopback even when its launcher drops variables.
    env: variables,
    permissions: { defaultMode: options.askBeforeEdits ? "manual" : "acceptEdits", allow: options.allow ?? [] },
  };
  mkdirSync(join(home, ".claude"));
  writeFileSync(join(home, ".claude.json"), JSON.stringify(state));
  writeFileSync(join(home, ".claude", "settings.json"), JSON.stringify(settings));
}
