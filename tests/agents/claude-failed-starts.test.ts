// Each way in which a start of Claude Code fails says what happened and what to do.
import { appendFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pairComputer, shareServer } from "../relay/computer.ts";
import { type ClaudeCodeOptions, makeClaudeCodeHome } from "../support/claude-code.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { makeRepository } from "../support/repository.ts";

const WAITS = "#!/bin/sh\nexec sleep 600\n";

const server = await shareServer();

async function setUp(claude: ClaudeCodeOptions["claude"]) {
  const { folder } = makeRepository();
  const user = makeClaudeCodeHome({ modelUrl: "http://127.0.0.1:1", trustedFolders: [folder], claude });
  const computer = await pairComputer(server, user.environment, folder);
  await computer.addTask();
  computer.launchRelay();
  const failure = async (...words: string[]) => {
    const { code, stdout, stderr } = await computer.run("start", ...words, "--json");
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    return stderr.trim();
  };
  /** Runs a message's last line in a shell that knows nothing of this Handback. */
  const pasteLastLine = (message: string) => {
    const line = message.split("\n").at(-1) ?? "";
    return outputOf(startProgram("/bin/sh", ["-c", line], { cwd: folder, env: user.environment }).finished);
  };
  return { ...computer, folder, user, failure, pasteLastLine };
}

test("a missing CLI leaves no session, and is found once the user's profile leads to it", async () => {
  const { user, failure, ...computer } = await setUp("missing");
  const message = await failure("DEV-1");
  expect(message).toContain(`There is no program "claude" in: ${user.home}/.local/bin, `);
  expect(message).toContain(", /usr/bin, ");
  expect(message).toContain("npm install -g @anthropic-ai/claude-code");
  expect(await computer.json("sessions")).toEqual([]);
  expect(await computer.hosted("list_sessions")).not.toContain("DEV-1");

  mkdirSync(join(user.home, "tools"));
  writeFileSync(join(user.home, "tools", "claude"), WAITS, { mode: 0o755 });
  appendFileSync(join(user.home, ".profile"), 'PATH="$HOME/tools:$PATH"\n');
  expect(await computer.json("start", "DEV-1")).toMatchObject({ task: "DEV-1" });
});

test("a CLI that exits at once shows its code and its last output", async () => {
  const computer = await setUp({ script: '#!/bin/sh\nprintf "\\033[31mPlease sign in first\\033[0m\\n"\nexit 7\n' });
  await computer.json("start", "DEV-1");
  await expect
    .poll(computer.latestSession)
    .toMatchObject({ state: "failed", live: false, exitCode: 7, lastOutput: "Please sign in first" });
  expect((await computer.run("sessions")).stdout).toMatch(/exited with code 7.*start again\.\n {2}\| Please sign in/);
  expect(await computer.hosted("list_sessions")).toContain("failed");
  expect((await computer.run("attach", "DEV-1")).stderr).toContain("has no terminal any more");
});

test("whatever can be known to stop a start is refused before a session exists, with a line that mends it", async () => {
  const { folder, failure, pasteLastLine, ...computer } = await setUp({ script: WAITS });
  await computer.addTask();
  expect(await failure("DEV-1", "--agent", "codex")).toContain("npm install -g @openai/codex");
  expect(await failure("DEV-99")).toContain("DEV-99");

  writeFileSync(join(folder, ".mcp.json"), JSON.stringify({ mcpServers: { handback: { command: "mine" } } }));
  expect(await failure("DEV-1")).toContain(`${folder}/.mcp.json defines an MCP server named "handback"`);
  renameSync(join(folder, ".mcp.json"), join(folder, "old.json"));

  await computer.run("config", "set", "startup-script", "echo no such toolchain >&2; false");
  expect(await failure("DEV-1")).toBe("The setting startup-script ended with code 1.\nno such toolchain");
  await computer.run("config", "set", "startup-script", "");

  await computer.run("project", "remove", "dev");
  const noFolder = await failure("DEV-1");
  expect(noFolder).toContain("Project DEV has no folder on this computer");
  expect(await computer.json("sessions")).toEqual([]);
  await pasteLastLine(noFolder);

  await computer.run("config", "set", "max-sessions", "1");
  await computer.json("start", "DEV-1");
  expect(await failure("DEV-1")).toMatch(/already/);
  const full = await failure("DEV-2");
  expect(full).toContain("max-sessions");
  await pasteLastLine(full);
  await computer.json("start", "DEV-2");
});
