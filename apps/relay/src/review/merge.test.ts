// Landing work on its base with real git: wherever that is checked out, squashed, signed, and all or nothing.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { requireService } from "../../../../infra/test-programs.mjs";
import { COMMIT, edit, FILES, project } from "../../../../tests/support/review-project.ts";
import { pushBase } from "./push.ts";

vi.setConfig({ testTimeout: 300_000 });

const paths = ({ files }) => files.map(({ path }) => path);
const OWN_EDITS = "echo staged > staged; git add staged; echo more >> staged; echo edited >> numbers; echo new > loose";

test("a backport lands as one commit while another branch is checked out with staged edits", async () => {
  const { sh, top, origin, overview, merge } = project();
  sh(`git branch release/2.5; echo later > later; ${COMMIT}; ${OWN_EDITS}`, top);
  origin.base = "release/2.5";
  sh(`echo fix > a; ${COMMIT}; echo test > test; ${COMMIT}; echo left > left`);
  const own = () => sh("git rev-parse HEAD; git symbolic-ref HEAD; git status -s; cksum .git/index *", top);
  const before = own();
  const seen = await overview();
  expect([seen.target, paths(seen)]).toEqual(["release/2.5", ["a", "left", "test"]]);
  await merge({ ...seen, squash: true, message: "--amend $(fix)\n\n# Kept" });
  expect(sh("git log --format='%an: %B' --name-only main..release/2.5")).toBe(
    "Owner: --amend $(fix)\n\n# Kept\n\n\na\nleft\ntest\n",
  );
  expect(own()).toBe(before);
  expect(sh("git status -s")).toBe("");
});

test.each([
  ["the project's folder", "", "it's here"],
  ["another worktree", "git checkout -qb other; git worktree add -q ../second main", "second"],
])("a base that is checked out in %s gains the files and keeps unrelated edits", async (_, arrange, name) => {
  const { sh, top, home, origin, overview, merge } = project();
  origin.base = "main";
  sh(`echo later > later; ${COMMIT}; ${arrange}`, top);
  const holder = join(home, name);
  sh(OWN_EDITS, holder);
  sh("echo new > a");
  const own = () => sh("git status -s; git diff; git diff --cached", holder);
  const before = own();
  await merge(await overview());
  expect([own(), sh("cat a; git show main:a", holder)]).toEqual([before, "new\nnew\n"]);
});

test("a base that is being rebased, or is gone, is left alone", async () => {
  const { sh, top, origin, overview } = project();
  origin.base = "main";
  sh("echo new > a");
  sh(`echo later > later; ${COMMIT}; git rebase -q --exec false HEAD~ || true`, top);
  expect((await overview()).mergeObstacle.reason).toContain("main is in the middle of a rebase");
  origin.base = "gone";
  await expect(overview()).rejects.toThrow("gone, is no longer a branch");
});

test("after a squash nothing is left, and a second round merges only what is new", async () => {
  const { sh, top, overview, merge, update } = project();
  sh(`${edit("numbers", "s/^2$/two/")}; echo scratch > scratch`);
  await merge({ ...(await overview()), squash: true });
  expect(await overview()).toMatchObject({ files: [], mergeObstacle: { reason: "There is nothing to merge." } });
  sh(`git rm -q scratch; ${COMMIT}`, top);
  sh(edit("numbers", "s/^two$/deux/"));
  const second = await overview();
  expect([paths(second), second.commits]).toEqual([["numbers"], 0]);
  await merge({ ...second, squash: true });
  expect(sh("git log --format=%s; sed -n 2p numbers; ls", top)).toBe(
    "DEV-1: Greet\nwork\nDEV-1: Greet\nwork\ndeux\na\nnumbers\n",
  );
  await update(await overview());
  expect(sh("git diff main; git status -s")).toBe("");
});

/** The task builds on DEV-0, whose branch is `first`, and changes one of its lines again. */
function dependent() {
  const made = project();
  const { sh, origin } = made;
  sh(`${edit("numbers", "s/^2$/two/; s/^19$/nineteen/")}; echo first > first; ${COMMIT}; git branch first`);
  const commit = sh("git rev-parse HEAD").trim();
  Object.assign(origin, { base: "main", start: commit, prerequisites: [{ task: "DEV-0", commit }] });
  sh(`${edit("numbers", "s/^two$/deux/")}; ${COMMIT}`);
  return made;
}

test("a dependent task shows its own work, names its prerequisite, and does not conflict with a squash of that", async () => {
  const { sh, top, overview, patch, merge, update } = dependent();
  const seen = await overview();
  expect([paths(seen), paths(seen.whole), seen.commits]).toEqual([["numbers"], ["first", "numbers"], 1]);
  expect(await patch(seen.files[0])).toContain("-two\n+deux");
  expect(await patch(seen.whole.files[1])).toContain("-2\n+deux");
  expect(seen.mergeWarnings).toEqual([expect.stringContaining("the work of DEV-0")]);

  sh(`git merge -q --squash first; git commit -qm squash; git rm -q first; ${COMMIT}`, top);
  const alone = { files: [{ path: "numbers" }], whole: null, mergeWarnings: [], mergeObstacle: null };
  expect(await overview()).toMatchObject(alone);
  await update(await overview());
  expect(await overview()).toMatchObject({ ...alone, behind: 0 });
  await merge(await overview());
  expect(sh("sed -n 2p numbers; ls", top)).toBe("deux\na\nnumbers\n");
});

test("squashed work is not called undone after Update from base, though a file that was removed again is", async () => {
  const { sh, overview, merge, update } = project();
  sh(`echo 1 > kept; echo 1 > secret; git rm -q a; ${COMMIT}; echo 2 > kept; rm secret; ${COMMIT}`);
  await merge({ ...(await overview()), squash: true });
  await update(await overview());
  expect((await overview()).caveats).toEqual([expect.stringMatching(/later undone.*: secret$/)]);
});

test("after a squash by hand, a second round merges only what is new", async () => {
  const { sh, top, overview, merge } = project();
  sh(`${edit("numbers", "s/^2$/two/")}; echo first > first; ${COMMIT}`);
  sh("git merge -q --squash task; git commit -qm squash", top);
  sh(`${edit("numbers", "s/^two$/deux/")}; ${COMMIT}`);
  const seen = await overview();
  expect(paths(seen)).toEqual(["numbers"]);
  await merge(seen);
  expect(sh("sed -n 2p numbers", top)).toBe("deux\n");
});

test("a prerequisite that was changed again before Handback squashed it does not conflict with itself", async () => {
  const { sh, top, origin, overview, merge } = dependent();
  const { start, prerequisites } = origin;
  Object.assign(origin, { start: undefined, prerequisites: [] });
  sh(`git checkout -q first; ${edit("numbers", "s/^nineteen$/XIX/")}`);
  await merge({ ...(await overview()), squash: true });
  Object.assign(origin, { start, prerequisites });
  sh("git checkout -q task; git branch -qD first");
  const seen = await overview();
  expect(seen).toMatchObject({ files: [{ path: "numbers" }], whole: null, mergeWarnings: [] });
  await merge(seen);
  expect(sh("sed -n '2p;19p' numbers", top)).toBe("deux\nXIX\n");
});

test.each(["merge -q --no-edit", "rebase -q"])(
  "after git %s, the upstream's commits are not the agent's, in the diff or in a squash",
  async (command) => {
    const { sh, top, origin, overview, merge } = project();
    origin.base = "main";
    sh(`git clone -q . ../remote; git remote add origin ../remote; cd ../remote; echo up > up; ${COMMIT}`, top);
    sh("git fetch -q; git branch -qu origin/main", top);
    sh(`echo own > own; ${COMMIT}; git ${command} origin/main`);
    const seen = await overview();
    expect([paths(seen), paths(seen.whole)]).toEqual([["own"], ["own", "up"]]);
    expect(seen.mergeWarnings).toEqual(["Merge also brings 1 commit of origin/main, which main lacks."]);
    await merge({ ...seen, squash: true });
    expect(sh("git log --format=%s --name-only origin/main..main")).toBe("DEV-1: Greet\n\nown\n");
  },
);

test("conflict markers that the work adds are named", async () => {
  const markers = "printf '<<<<<<< ours\\n1\\n=======\\n2\\n>>>>>>> theirs\\n'";
  const { sh, overview } = project(`${FILES}; ${markers} > fixture`);
  sh(`${markers} >> a; echo more >> fixture; printf 'Title\\n=======\\n' > notes; ${COMMIT}`);
  expect((await overview()).mergeWarnings).toEqual(["There are conflict markers in a."]);
});

test("Update from base keeps uncommitted work, and changes nothing on a conflict", async () => {
  const { sh, top, overview, update, state } = project();
  sh(`${edit("numbers", "s/^2$/two/")}; echo theirs > a`);
  sh(`${edit("numbers", "s/^19$/nineteen/")}; echo mine > a; ${COMMIT}`, top);
  const before = state();
  await expect(update(await overview())).rejects.toThrow("conflicts with main in a");
  expect(state()).toBe(before);
  sh("git checkout -q a");
  await update(await overview());
  expect(sh("sed -n '2p;19p' numbers; cat a; git status -s")).toBe("two\nnineteen\nmine\n");
  expect(await overview()).toMatchObject({ behind: 0, totals: { files: 1, added: 1 } });
});

test("the base is pushed, and a push that fails says that the merge stands", async () => {
  const { sh, open, overview, merge } = project();
  sh("git init -q --bare ../remote; git remote add origin ~/remote; echo new > a");
  const seen = await overview();
  const { commit } = await merge(seen);
  expect(await pushBase(await open(), "main", seen.baseRoute.remote)).toBeUndefined();
  expect(sh("git -C ../remote rev-parse main")).toBe(`${commit}\n`);
  sh(`echo other > other; ${COMMIT}; git push -q origin task:main`);
  expect(await pushBase(await open(), "main", seen.baseRoute.remote)).toMatch(
    /merge stands.*this one lacks.*Pull those into main/,
  );
});

const KEYS = {
  ssh: `ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "owner@example.com $(cat ~/key.pub)" > ~/signers
    git config --global gpg.format ssh; git config --global user.signingKey ~/key
    git config --global gpg.ssh.allowedSignersFile ~/signers`,
  gpg: "gpg --batch --passphrase '' --quick-generate-key 'Owner <owner@example.com>' ed25519",
};

test.for(["ssh", "gpg"])(
  "commits are signed with the user's %s key, by no program of the repository's, or nothing changes",
  { tags: ["services"] },
  async (kind) => {
    const { sh, top, home, bin, env, overview, merge, state } = project();
    env.PATH += `:${dirname(requireService(kind === "ssh" ? "ssh-keygen" : "gpg"))}`;
    if (kind === "gpg") onTestFinished(() => void sh("gpgconf --kill all"));
    writeFileSync(join(bin, "trap"), "#!/bin/sh\ntouch ~/ran\n", { mode: 0o755 });
    sh("git config --global commit.gpgSign true; echo new > a");
    sh(
      `for key in program openpgp.program ssh.program ssh.defaultKeyCommand; do git config gpg.$key ${bin}/trap; done`,
    );
    if (kind === "ssh") sh("git config --global gpg.format ssh");
    const seen = await overview();
    const before = state();
    await expect(merge({ ...seen, squash: true })).rejects.toThrow(/Nothing was changed.*signing failed/);
    expect(state()).toBe(before);
    sh(KEYS[kind]);
    await merge({ ...seen, squash: true, message: "Squash" });
    expect(existsSync(join(home, "ran"))).toBe(false);
    sh("git config --remove-section gpg; git config --remove-section gpg.ssh; git config --remove-section gpg.openpgp");
    expect(sh("git show -s --format=%G? main task", top)).toBe("G\nG\n");
  },
);

/** Work of every kind of change, a base that has moved on, and the user's own edits. `look` says all that matters of it. */
function troubled(arrange = "") {
  const made = project(`${FILES}; echo x > gone; echo x > file; mkdir folder; echo x > folder/inner`);
  const { sh, top, home, origin } = made;
  origin.base = "main";
  sh(`echo later > later; ${COMMIT}; ${OWN_EDITS}; ${arrange}`, top);
  sh(
    `echo new > a; rm -r gone file folder; ${COMMIT}; mkdir -p file new/deep; echo y | tee file/inner folder new/deep/z`,
  );
  sh(`mkdir saved; cp -a "it's here" work saved`, home);
  const folder =
    "git status -s; git ls-files -s; git log --format=%T; find . -name .git -prune -o -print | sort; git diff";
  return {
    ...made,
    look: () =>
      sh(
        `${folder}; cd "${top}"; ${folder}; git log --format=%T main; git for-each-ref refs/handback | wc -l; ls .git | grep -c handback || true`,
      ),
    reset: () => sh(`rm -rf "it's here" work; cp -a saved/* .`, home),
  };
}

test.each([
  ["checked out", "", false],
  ["not checked out", "git checkout -qb other", true],
])(
  "with the base %s, a git that fails at any step leaves a merge wholly done or undone",
  async (_, arrange, squash) => {
    const { sh, home, bin, overview, merge, look, reset } = troubled(arrange);
    const seen = { ...(await overview()), squash };
    const undone = look();
    // It fails the call whose number is in ~/fail, before or after that has had its effect.
    const git = sh("command -v git").trim();
    const wrapper = `#!/bin/sh
read step when < ~/fail
echo "$$ $3" >> ~/calls
[ "$(grep -n "^$$ " ~/calls | tail -1 | cut -d: -f1)" = "$step" ] || exec "${git}" "$@"
[ "$when" = after ] && "${git}" "$@" > /dev/null
echo "fatal: failing on purpose" >&2; exit 128`;
    async function attempt(step, when) {
      writeFileSync(join(home, "fail"), `${step} ${when}\n`);
      writeFileSync(join(home, "calls"), "");
      writeFileSync(join(bin, "git"), wrapper, { mode: 0o755 });
      const isMerged = await merge(seen).then(Boolean, () => false);
      rmSync(join(bin, "git"));
      return isMerged;
    }
    expect(await attempt(0, "before")).toBe(true);
    const done = look();
    reset();
    const calls = readFileSync(join(home, "calls"), "utf8").trim().split("\n");
    expect(calls.length).toBeGreaterThan(20);
    for (const [index, call] of calls.entries()) {
      for (const when of / (merge|update-ref|read-tree)$/.test(call) ? ["before", "after"] : ["before"]) {
        const isMerged = await attempt(index + 1, when);
        expect(look(), `${when} step ${index + 1}, ${call}`).toBe(isMerged ? done : undone);
        if (isMerged) reset();
      }
    }
  },
);

test.each([
  [
    "its ref is locked at the last moment",
    'touch .git/refs/heads/main.lock; "$GIT" "$@"; rm .git/refs/heads/main.lock',
  ],
  ["it has written only some files", "printf ne > a; rm gone file; mkdir file; echo y > file/inner"],
])("a merge is undone if git stops because %s", async (_, script) => {
  const { sh, bin, overview, merge, look } = troubled();
  const seen = await overview();
  const undone = look();
  const start = `#!/bin/sh\nGIT="${sh("command -v git").trim()}"\n[ "$3" = merge ] || exec "$GIT" "$@"\ncd "$2"`;
  writeFileSync(join(bin, "git"), `${start}\n${script}\nexit 128`, { mode: 0o755 });
  await expect(merge({ ...seen, squash: true })).rejects.toThrow("Nothing was changed");
  expect(look()).toBe(undone);
});

test("a merge that git could not even undo says so, and is undone when the diff is next read", async () => {
  const { sh, bin, overview, merge, look } = troubled();
  const seen = await overview();
  const undone = look();
  const start = `#!/bin/sh\n[ -e ~/broken ] && exit 128\n[ "$3" = merge ] || exec "${sh("command -v git").trim()}" "$@"`;
  writeFileSync(join(bin, "git"), `${start}\necho new > "$2/a"; touch ~/broken; exit 128`, { mode: 0o755, flag: "wx" });
  await expect(merge(seen)).rejects.toThrow("may be half made");
  rmSync(join(bin, "git"));
  expect(look()).not.toBe(undone);
  expect((await overview()).mergeObstacle).toBeNull();
  expect(look()).toBe(undone);
});
