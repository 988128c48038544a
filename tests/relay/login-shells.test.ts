// The environment is read from real shells, set up as their users set them up.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Environments } from "../../apps/relay/src/programs/environment.ts";
import { requireService } from "../../infra/test-programs.mjs";
import { makeScratchFolder } from "../support/scratch.ts";

function setUp(shell: string, files: Record<string, string>) {
  const home = makeScratchFolder("it's a home");
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), `${content}\n`);
  }
  const programs = { FISH: requireService("fish"), NU: requireService("nu") };
  const own = { HOME: home, XDG_CONFIG_HOME: join(home, ".config"), PATH: "/usr/bin:/bin", ...programs };
  return { home, environments: new Environments({ ...own, SHELL: requireService(shell) }, () => {}) };
}

const FISH = { ".config/fish/config.fish": "echo Hello; set -gx PATH /tools $PATH; set -gx NOTE 'a b=c'" };
const CSH = "echo Hello\nset path = (/tools $path)";

describe("login shells", { tags: ["services"] }, () => {
  test.each([
    ["zsh", "zsh", { ".zprofile": "export NOTE='a b=c'", ".zshrc": "echo Hello; read ANSWER; path=(/tools $path)" }],
    ["fish", "fish", FISH],
    ["zsh that becomes fish", "zsh", { ".zshrc": 'exec "$FISH"', ...FISH }],
    ["tcsh", "tcsh", { ".cshrc": `if (! $?prompt) exit\n${CSH}`, ".login": "setenv NOTE 'a b=c'" }],
    ["tcsh that prompts", "tcsh", { ".cshrc": CSH, ".login": "set answer = $<\nsetenv NOTE 'a b=c'" }],
    [
      "Nushell",
      "nu",
      {
        ".config/nushell/config.nu": "print Hello; $env.PATH = ($env.PATH | prepend /tools)",
        ".config/nushell/login.nu": "$env.NOTE = 'a b=c'",
      },
    ],
  ])("%s gives its variables, and runs the startup script in the folder", async (_, shell, files) => {
    const { home, environments } = setUp(shell, files);
    const expected = { PATH: expect.stringMatching(/^\/tools:/), NOTE: "a b=c" };
    expect(await environments.general()).toMatchObject(expected);
    const folder = makeScratchFolder();
    expect(await environments.forLaunch(folder, 'export WHERE="$PWD"')).toMatchObject({ ...expected, WHERE: folder });
    await expect(environments.forLaunch(home, "false")).rejects.toThrow(/^The setting startup-script ended/);
  });

  test("a shell that cannot run without a terminal is named, and the advice mends it", async () => {
    const { home, environments } = setUp("zsh", { ".zshrc": 'export NOTE=read\nexec "$NU"' });
    expect(await environments.general()).not.toHaveProperty("NOTE");
    const [, guard] = /zsh ended with code .* put `(.+?)` before/.exec(environments.whyUnread ?? "") ?? [];
    const file = join(home, ".zshrc");
    writeFileSync(file, readFileSync(file, "utf8").replace("exec", `${guard} exec`));
    environments.forget();
    expect(await environments.general()).toMatchObject({ NOTE: "read" });
    expect(environments.whyUnread).toBeUndefined();
  });
});
