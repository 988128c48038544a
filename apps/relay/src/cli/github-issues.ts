/** Asks the user's own `gh` for a repository's issues. */

import { spawnSync } from "node:child_process";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { formatSize } from "@handback/protocol/wording";
import { findProgram } from "../programs/find-program.ts";
import { warn } from "./context.ts";

const FIELDS = "number,title,body,url,labels,state,stateReason";
/** Leaves out the labels' ids, colours and descriptions, which would count against the import's size. */
const ONLY_NAMES = "map(.labels |= map(.name))";
/** With a label, gh uses GitHub's search, which gives no more. */
const MOST_FOUND = 1000;

interface Choice {
  label?: string[];
  includeDone?: boolean;
}

/** As JSON. The repository is that of `folder`, or of the current folder, unless GH_REPO names another. */
export function listGithubIssues(folder: string | undefined, { label = [], includeDone }: Choice): string {
  const gh = findProgram("gh", { PATH: process.env.PATH ?? "" });
  if (!gh)
    throw new Refusal("not_found", "There is no gh on this computer. Install the GitHub CLI, and sign in with it.");
  const args = [
    ...["issue", "list", `--json=${FIELDS}`, `--jq=${ONLY_NAMES}`, `--state=${includeDone ? "all" : "open"}`],
    // With one more than an import takes, too many are refused and not cut short.
    `--limit=${LIMITS.importedTasks + 1}`,
    ...label.map((name) => `--label=${name}`),
  ];
  const env = { ...process.env, GH_FORCE_TTY: "", CLICOLOR_FORCE: "0" };
  const options = { cwd: folder, env, encoding: "utf8", maxBuffer: LIMITS.importBytes } as const;
  const { status, stdout, stderr, error } = spawnSync(gh, args, options);
  if (error && "code" in error && error.code === "ENOBUFS") {
    const problem = `These issues are more than the ${formatSize(LIMITS.importBytes)} that an import takes.`;
    throw new Refusal("invalid_input", `${problem} Import them in parts, with --label.`);
  }
  if (status !== 0)
    throw new Refusal("unavailable", `gh listed no issues. It said:\n${error?.message ?? stderr.trim()}`);
  if (label.length > 0 && JSON.parse(stdout).length === MOST_FOUND) {
    warn(
      `GitHub finds at most ${MOST_FOUND} issues by label, so there may be more. Add another --label to reach those.`,
    );
  }
  return stdout;
}
