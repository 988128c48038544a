// A real repository with a task's worktree, and the relay's functions for reviewing and merging its work.
import { execSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ask, patchKey } from "@handback/protocol/review/channel";
import { onTestFinished } from "vitest";
import { openComparison, withScratch } from "../../apps/relay/src/review/comparison.ts";
import { DiffServer } from "../../apps/relay/src/review/diff-server.ts";
import { landMerge, prepareMerge } from "../../apps/relay/src/review/merge.ts";
import { pushWork } from "../../apps/relay/src/review/push.ts";
import { updateFromBase } from "../../apps/relay/src/review/update-from-base.ts";
import { writeWorktreeId } from "../../apps/relay/src/worktrees/identity.ts";
import { reviewRefsOf } from "../../apps/relay/src/worktrees/review-refs.ts";

export const COMMIT = "git add -A && git commit -qm work";
export const FILES = "seq 1 20 > numbers; echo a > a; echo .env > .gitignore";

/** `sed -i` takes its arguments in one way on Linux, and in another on macOS. */
export const edit = (file, script) => `sed '${script}' ${file} > ${file}.new; mv ${file}.new ${file}`;

/** A repository on `main`, with a worktree on `task` beside it. A test may fill in its `origin`. */
export function project(start = FILES) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "review-")));
  const [top, work, bin, scratch] = ["it's here", "work", "bin", "scratch"].map((name) => join(home, name));
  for (const folder of [top, bin]) mkdirSync(folder);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Owner\nemail = owner@example.com\n");
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  const sh = (line, cwd = work) =>
    execSync(line, { cwd, env, encoding: "utf8", stdio: "pipe", shell: "bash", maxBuffer: 2 ** 26 });
  sh(`git init -qb main; ${start}; ${COMMIT}; git worktree add -qb task ../work`, top);

  writeWorktreeId(join(top, ".git/worktrees/work"), "tree");
  const origin = {};
  const open = (folder = work, environment = env) =>
    openComparison({ folder, targetFolder: top, environment, subject: "DEV-1: Greet", worktree: "dev-1", origin }).then(
      (opened) => ({ ...opened, reviewRefs: reviewRefsOf("tree", "session") }),
    );
  let hear;
  const chunks = [];
  const server = new DiffServer(
    open,
    scratch,
    (payload) => hear(payload),
    () => () => {},
  );
  onTestFinished(async () => {
    await server.close();
    rmSync(home, { recursive: true });
  });
  async function read(question) {
    const exchange = (payload) =>
      new Promise((resolve) => {
        hear = (chunk) => resolve(chunks[chunks.push(chunk) - 1]);
        server.receive(payload);
      });
    const answer = await ask(exchange, question);
    if ("problem" in answer) throw new Error(answer.problem);
    return answer.value;
  }
  return {
    ...{ home, top, work, bin, scratch, env, origin, sh, open, server, chunks, read },
    overview: () => read({ type: "overview" }),
    patch: (file) => read({ type: "patch", key: patchKey(file) }),
    merge: (seen) =>
      withScratch(scratch, async (folder) => {
        const comparison = await open();
        return landMerge(comparison, seen, await prepareMerge(comparison, seen, folder));
      }),
    update: (seen) => withScratch(scratch, async (folder) => updateFromBase(await open(), seen, folder)),
    push: (seen) => withScratch(scratch, async (folder) => pushWork(await open(), pushOf(seen), folder)),
    /** Every file of both folders, both indexes, and every ref. With `objects`, all the rest of `.git` too. */
    state: (objects = false) =>
      hash(
        "sha256",
        sh(
          `find "it's here" work ${objects ? "" : "\\( -name objects -o -name 'ORIG_HEAD' \\) -prune -o"} -type f -print0 | sort -z | xargs -0 cksum`,
          home,
        ),
      ),
  };
}

export const pushOf = (seen) => ({ ...seen, ...seen.pushRoute, title: "--Greet", body: "It greets.\n" });
