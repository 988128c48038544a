/** Signs a commit as the user's own git config asks. Of the repository's config, no program is run. */
import { Refusal } from "@handback/protocol/refusal";
import { printable } from "../printable.ts";
import type { Environment } from "../worktrees/git.ts";
import type { Setting } from "../worktrees/guard.ts";
import { PROGRAM_MILLISECONDS, runAsUser } from "./user-program.ts";

const FALSE = /^(false|no|off|0)$/i;
/** Every setting that names a program for signing, with what is run when the user names none. */
const PROGRAMS = {
  "gpg.openpgp.program": "gpg",
  "gpg.x509.program": "gpgsm",
  "gpg.ssh.program": "ssh-keygen",
  "gpg.ssh.defaultkeycommand": "false",
};
const REASON_CHARACTERS = 1000;

export function asksForSigning(settings: Setting[]): boolean {
  const setting = settings.findLast(({ key }) => key === "commit.gpgsign");
  return setting !== undefined && !FALSE.test(setting.value);
}

/** What overrides the repository's config. Its key counts only if the user names none. */
function overridesOf(settings: Setting[]): Record<string, string> {
  const users = new Map(
    settings
      .filter(({ isUsers }) => isUsers)
      .map(({ key, value }) => [key === "gpg.program" ? "gpg.openpgp.program" : key, value]),
  );
  const key = users.get("user.signingkey");
  const programs = Object.entries(PROGRAMS).map(([name, otherwise]) => [name, users.get(name) ?? otherwise]);
  const format = users.get("gpg.format") ?? "openpgp";
  return {
    ...Object.fromEntries(programs),
    ...(key !== undefined && { "user.signingkey": key, "gpg.format": format }),
  };
}

/** `args` are those of `git commit-tree`, which reads `message` as its input. */
export async function signCommit(
  args: string[],
  message: string,
  { folder, environment, settings }: { folder: string; environment: Environment; settings: Setting[] },
): Promise<string> {
  const overrides = Object.entries(overridesOf(settings)).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  const { status, printed } = await runAsUser("git", [...overrides, "commit-tree", "-S", ...args], {
    folder,
    // Otherwise gpg would ask for a passphrase on the terminal where the relay was once started.
    environment: { ...environment, GPG_TTY: undefined, GIT_ALLOW_PROTOCOL: "none" },
    input: message,
  });
  const commit = /^[0-9a-f]{40,64}$/m.exec(printed)?.[0];
  if (status === 0 && commit) return commit;
  const why =
    status === null
      ? `It took more than ${PROGRAM_MILLISECONDS / 60_000} minutes.`
      : printable(printed).trim().slice(-REASON_CHARACTERS);
  throw new Refusal(
    "conflict",
    `Nothing was changed. Your git config asks for signed commits, and signing failed. Handback cannot ask for a passphrase, so a key that has one must be unlocked in its agent.\n${why}`,
  );
}
