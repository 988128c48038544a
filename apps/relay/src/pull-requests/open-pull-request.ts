/** Opens a pull request with the user's own gh, in the repository that they were shown. */
import type { ActionOf } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { PULL_REQUEST_URL, parseRemoteAddress } from "@handback/protocol/pull-requests/address";
import { quoted } from "@handback/protocol/shell-word";
import type { Comparison } from "../review/comparison.ts";
import { findGh, GH_SIGNED_OUT, runAsUser } from "../review/user-program.ts";

type Request = Pick<ActionOf<"push">, "branch" | "target" | "remote" | "upstream" | "title" | "body" | "isDraft">;
type Place = Parameters<typeof runAsUser>[2];

/** As `--repo` takes it. The host of an ssh address may be an alias from the user's ssh config. */
async function nameRepository(address: string, place: Place): Promise<string | undefined> {
  const parsed = parseRemoteAddress(address);
  if (!parsed) return undefined;
  const config = parsed.isSsh ? await runAsUser("ssh", ["-G", "--", parsed.host], place).catch(() => null) : null;
  const host = /^hostname (\S+)$/m.exec(config?.output ?? "")?.[1] ?? parsed.host;
  return `${host === "ssh.github.com" ? "github.com" : host}/${parsed.owner}/${parsed.name}`;
}

/**
 * Without a title, it finds the one that the branch has. `isAsShown` is false if gh had to choose the repository, which
 * it does by the config that an agent can edit.
 */
export async function openPullRequest(
  { work, environment }: Comparison,
  { branch, target, remote, upstream, title, body, isDraft }: Request,
): Promise<{ url: string; isAsShown: boolean } | { problem: string }> {
  const gh = findGh(environment);
  if (!gh)
    return { problem: "There is no gh on this computer. Install the GitHub CLI, or open the pull request yourself." };
  const place = { folder: work.top, environment };
  const repository = await nameRepository((upstream ?? remote).address, place);
  const head = upstream ? `${parseRemoteAddress(remote.address)?.owner}:${branch}` : branch;
  const where = repository ? [`--repo=${repository}`] : [];
  const args =
    title === undefined
      ? ["pr", "view", ...where, "--json=url", "--jq=.url", "--", head]
      : ["pr", "create", ...where, `--head=${head}`, `--base=${target}`, ...(isDraft ? ["--draft"] : [])];
  const texts = title === undefined ? [] : [`--title=${title}`, "--body-file=-"];
  const { status, printed } = await runAsUser(gh, [...args, ...texts], { ...place, input: body });
  // For a branch that has one already, gh fails and names it.
  const url = printed.split(/\r?\n/).find((line) => line.length <= LIMITS.url && PULL_REQUEST_URL.test(line));
  if (url && (status === 0 || printed.includes("already exists"))) return { url, isAsShown: repository !== undefined };
  const outcome = `${title === undefined ? "found" : "opened"} no pull request`;
  if (status === GH_SIGNED_OUT || printed.includes("HTTP 401"))
    return { problem: `gh is not signed in, so it ${outcome}. Run:\ngh auth login` };
  return { problem: `gh ${outcome}. To see why, run:\ncd ${quoted(work.top)} && gh ${args.map(quoted).join(" ")}` };
}
