import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import { CHUNK_BYTES } from "@handback/protocol/review/channel";
import { expect, test } from "vitest";
import { COMMIT, edit, FILES, project } from "../../../../tests/support/review-project.ts";
import { withScratch } from "./comparison.ts";
import { finishMerge } from "./merge.ts";
import { readOverview } from "./overview.ts";

const hunksOf = (patch) => (patch.includes("\n@@ ") ? patch.slice(patch.indexOf("\n@@ ") + 1) : "");

test("the diff agrees with git diff for commits, staged, unstaged and untracked changes, and changes nothing", async () => {
  const { sh, top, overview, patch, state, server, scratch } = project(
    `${FILES}; seq 100 140 > old; echo x > gone; echo x > run; mkdir was; echo x > was/folder; printf '\\0\\1' > bin; echo y > staged`,
  );
  sh(`echo later > on-main; ${COMMIT}`, top);
  sh(`${edit("numbers", "s/^2$/two/")}; git mv old new; echo more >> new; ${COMMIT}`);
  sh(
    `echo z > staged; git add staged; echo secret > .env; ${edit("numbers", "s/^19$/nineteen/")}; rm gone; chmod +x run`,
  );
  sh(
    "rm -r was; mkdir real; echo r > real/folder; ln -s real was; printf '\\0\\2' > bin; printf 'no end' > a; touch empty",
  );
  sh(
    "echo 1 > 'with space'; echo 2 > $'two\\nlines'; echo 3 > $'caf\\xe9'; echo 4 > ./-dash; echo 5 > 你好; echo 6 > $'a\\xe2\\x80\\xaeb'",
  );
  const before = state(true);
  const seen = await overview();
  const patches = [];
  for (const file of seen.files) patches.push(await patch(file));
  expect(state(true)).toBe(before);

  sh("git add -A");
  const diff = `git diff --cached -M ${sh("git merge-base main task").trim()}`;
  expect(seen.shown.tree).toBe(sh("git write-tree").trim());
  expect(patches).toEqual(
    sh(`${diff} --text`)
      .split(/^(?=diff --git )/m)
      .map(hunksOf),
  );
  expect(seen.files.map(({ lines }) => (lines ? `${lines.added}\t${lines.removed}` : "-\t-"))).toEqual(
    sh(`${diff} --numstat | cut -f1,2`).trim().split("\n"),
  );
  expect(seen).toMatchObject({ commits: 1, hasUncommitted: true, target: "main", branch: "task", mergeObstacle: null });
  const files = Object.fromEntries(seen.files.map((file) => [file.path, file]));
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining(["with space", "two\\nlines", "caf\\xe9", "-dash", "你好", "a\\u{202e}b"]),
  );
  expect(files).toMatchObject({
    new: { status: "renamed", oldPath: "old" },
    bin: { lines: null, after: { bytes: 2 } },
    run: { before: { kind: "file" }, after: { kind: "executable" } },
    was: { after: { kind: "symlink" } },
  });
  await server.close();
  expect(readdirSync(scratch)).toEqual([]);
});

test.each([
  ["LF", "seq 1 20 > text"],
  ["CRLF", "seq 1 20 | sed 's/$/\\r/' > text"],
])("with core.autocrlf and %s in the repository, one edited line shows and merges as one line", async (_, start) => {
  const { sh, top, overview, patch, merge } = project(start);
  sh(`git config core.autocrlf true; rm text; git checkout -q text; ${edit("text", "s/^7/seven/")}`);
  expect(sh("grep -c $'\\r' text")).toBe("20\n");
  const seen = await overview();
  expect(seen.totals).toEqual({ files: 1, added: 1, removed: 1 });
  expect(await patch(seen.files[0])).toBe(hunksOf(sh("git diff")));
  await merge(seen);
  expect(sh("git diff --numstat HEAD~ HEAD", top)).toBe("1\t1\ttext\n");
});

test("huge files and thousands of files are bounded, and come in chunks", async () => {
  const { sh, work, overview, patch, chunks } = project();
  mkdirSync(join(work, "many"));
  for (let index = 0; index < LIMITS.diffFiles; index += 1) writeFileSync(join(work, "many", `${index}`), "x\n");
  sh("seq 1 1500000 > huge; seq 1 300000 > large; yes 你好 | head -50000 > long");
  const { files, totals } = await overview();
  expect([files.length, totals.files]).toEqual([LIMITS.diffFiles, LIMITS.diffFiles + 3]);
  const [huge, large, long] = files;
  expect([huge.lines, await patch(huge), await patch(large)]).toEqual([null, null, null]);
  expect(await patch(long)).toBe(`@@ -0,0 +1,50000 @@\n${"+你好\n".repeat(50_000)}`);
  expect(Math.max(...chunks.map(({ length }) => length))).toBe(CHUNK_BYTES + 1);
  await expect(patch({ before: null, after: { id: sh("git rev-parse HEAD:a").trim() } })).rejects.toThrow("no longer");
});

test("installed packages do not crowd out the real edits", async () => {
  const { sh, work, overview } = project();
  mkdirSync(join(work, "node_modules"));
  for (let index = 0; index < LIMITS.reportFiles; index += 1)
    writeFileSync(join(work, "node_modules", `${index}`), "x");
  sh("mkdir src; echo new > src/new; echo 21 >> numbers");
  const { files, caveats } = await overview();
  expect(files.slice(0, 2).map(({ path }) => path)).toEqual(["numbers", "src/new"]);
  expect(caveats).toEqual([expect.stringContaining("300 files in node_modules/")]);
});

/** The submodule `lib`, which `UPDATE` checks out in the worktree. */
const SUBMODULE = `git config --global protocol.file.allow always; git init -q ../lib; (cd ../lib; echo 1 > code; ${COMMIT})
  git submodule -q add ~/lib lib; git config -f .gitmodules submodule.lib.ignore all; ${FILES}`;
const UPDATE = "git submodule -q update --init";

test.each([
  ["an edit in a submodule", `${UPDATE}; echo 2 > lib/code; touch lib/new`, /a submodule: lib\/code, lib\/new$/],
  ["a file in an empty submodule's folder", "touch lib/stray", /a submodule: lib\/stray$/],
  ["an edit marked skip-worktree", "git update-index --skip-worktree a numbers; echo b > a", /skip-worktree: a$/],
  ["a deletion marked skip-worktree", "git update-index --skip-worktree a; rm a", /skip-worktree: a$/],
  ["a file under a new ignore rule", "echo hid >> .gitignore; touch hid .env", /\.gitignore: hid$/],
  ["a folder that ignores itself", "mkdir own; echo '*' > own/.gitignore; touch own/x", /\.gitignore: own\//],
  ["a file that only a commit has", `echo k > key; ${COMMIT}; rm key`, /its history but not in the diff: key$/],
])("%s is named", async (_, work, caveat) => {
  const { sh, overview } = project(SUBMODULE);
  sh(work);
  expect((await overview()).caveats).toEqual([expect.stringMatching(caveat)]);
});

test("no attribute or flag hides an edit, and names and bytes that look alike are told apart", async () => {
  const { sh, work, overview, patch } = project(`${FILES}; echo 'numbers -diff' > .gitattributes`);
  sh("git update-index --assume-unchanged a; printf 'caf\\xe9\\n' > a; echo 21 >> numbers");
  for (const name of ["\u0430", "b  c", "b\u00a0c", "d\\n", "d\n", "привет"]) writeFileSync(join(work, name), "");
  const { files } = await overview();
  expect(files.map(({ path }) => path)).toEqual([
    "a",
    "b \\u{20}c",
    "b\\u{a0}c",
    "d\\n",
    "d\\\\n",
    "numbers",
    "\\u{430}",
    "привет",
  ]);
  expect([await patch(files[0]), files[5].lines]).toEqual(["@@ -1 +1 @@\n-a\n+caf\udce9\n", { added: 1, removed: 0 }]);
});

test("a submodule's new commit is merged and pushed only once its remote has it", async () => {
  const { sh, top, overview, merge } = project(SUBMODULE);
  sh(`git remote add origin ~/remote; ${UPDATE}; cd lib; echo 2 > code; ${COMMIT}`);
  const stranded = await overview();
  await expect(merge(stranded)).rejects.toThrow("no remote is known to have");
  expect(stranded.pushRoute).toBe(stranded.mergeObstacle.reason);
  sh(stranded.pushRoute.split("\n").at(-1));
  await merge(await overview());
  expect(sh(`${UPDATE}; cat lib/code`, top)).toBe("2\n");
});

test("Update from base moves the worktree's submodules, and fills a new one", async () => {
  const { sh, top, overview, update } = project(SUBMODULE);
  sh(`${UPDATE}; echo b > a`);
  sh(`(cd lib; echo 2 > code; ${COMMIT}); git submodule -q add ~/lib added; git add -f lib; ${COMMIT}`, top);
  await update(await overview());
  expect([sh("cat lib/code added/code"), (await overview()).totals.files]).toEqual(["2\n1\n", 1]);
});

test.each([
  ["it is uncommitted", "echo password > secret"],
  ["its rule was taken out", `echo > .gitattributes; echo password > secret; ${COMMIT}`],
  ["only an earlier commit has it", `echo password > secret; ${COMMIT}; rm secret; echo b > a`],
])("plaintext that git-crypt should have encrypted goes nowhere if %s", async (_, work) => {
  const { sh, top, overview, merge, update } = project(`${FILES}; echo 'secret filter=git-crypt' > .gitattributes`);
  sh(`git remote add origin ~/remote; ${work}`);
  const seen = await overview();
  expect(seen.pushRoute).toContain("secret unencrypted");
  await expect(merge(seen)).rejects.toThrow("secret unencrypted");
  sh("git commit -qm later --allow-empty", top);
  await expect(update(await overview())).rejects.toThrow("secret unencrypted");
});

test("reading and merging run no program that the repository's config names", async () => {
  const { sh, top, home, bin, overview, patch, merge } = project(`${FILES}; echo s > kept.secret`);
  sh(
    `git init -q module; cd module; echo m > m; ${COMMIT}; git update-ref refs/remotes/origin/main HEAD; cd ..; ${COMMIT}`,
  );
  sh(
    `git init -q nested; echo n > nested/n; echo new >> a; ${edit("numbers", "s/^2$/two/")}; touch -t 200101010000 module/m`,
  );
  sh(`echo other > other; ${COMMIT}`, top);
  const trap = join(bin, "trap-program");
  writeFileSync(trap, `#!/bin/sh\necho "$0 $*" >> '${home}/ran'\ncat\n`, { mode: 0o755 });
  const keys = "diff.external diff.d.command diff.d.textconv core.fsmonitor core.pager gpg.program merge.m.driver";
  const drivers = "filter.f.clean filter.f.smudge filter.p.process";
  sh(`for key in ${keys} ${drivers}; do git config -f ~/included $key ${trap}; done`);
  sh("git config include.path ~/included; git config commit.gpgSign true; git config merge.verifySignatures true");
  // These count since git 2.54.
  sh(`git config hook.own.command ${trap}`);
  sh(
    "for event in post-merge post-index-change reference-transaction; do git config --add hook.own.event $event; done",
  );
  sh("git config branch.main.mergeOptions --squash; git config diff.submodule diff");
  sh(
    `for hook in post-merge post-index-change reference-transaction pre-commit; do cp ${trap} .git/hooks/$hook; done`,
    top,
  );
  sh(`printf '* diff=d\\n*.secret filter=f\\n*.piped filter=p\\n' > .git/info/attributes`, top);
  sh(`cd module; git config filter.own.clean ${trap}; echo '* filter=own' > .git/info/attributes`);
  // Git LFS is the user's own, but runs what a repository names as its extension.
  sh(
    `git config --global filter.lfs.clean ${trap}; git config lfs.extension.x.clean ${trap}; echo '*.big filter=lfs' >> .git/info/attributes`,
    top,
  );
  sh("echo 1 > new.secret; echo 2 > new.piped; echo 3 > new.big");

  const filtered = await overview();
  for (const file of filtered.files) await patch(file);
  expect(filtered.caveats).toEqual([
    expect.stringContaining("nested/"),
    expect.stringContaining("new.big, new.piped, new.secret"),
  ]);
  await expect(merge(filtered)).rejects.toThrow(/new\.secret through a filter/);
  sh("rm new.*");
  const seen = await overview();
  expect(seen.files.map(({ path, after }) => `${path} ${after.kind}`)).toEqual([
    "a file",
    "module submodule",
    "numbers file",
  ]);
  await merge(seen);
  expect(readFileSync(join(top, "a"), "utf8")).toBe("a\nnew\n");
  expect(existsSync(join(home, "ran"))).toBe(false);

  // The traps are live: the user's own git springs them.
  sh("git diff HEAD~ < /dev/null");
  expect(existsSync(join(home, "ran"))).toBe(true);
});

test("the user's own filter is applied as git add would, and a replacement ref hides nothing", async () => {
  const { sh, top, overview, patch, merge } = project(`${FILES}; echo '*.big filter=lfs' > .gitattributes`);
  sh(
    "git config --global filter.lfs.clean 'tr a-z A-Z'; git config filter.lfs.clean 'tr a-z A-Z'; echo text > new.big",
  );
  sh("git replace $(echo TEXT | git hash-object -w --stdin) $(echo harmless | git hash-object -w --stdin)");
  const seen = await overview();
  expect([seen.caveats, await patch(seen.files[0])]).toEqual([[], "@@ -0,0 +1 @@\n+TEXT\n"]);
  await merge(seen);
  expect(sh("git --no-replace-objects show HEAD:new.big", top)).toBe("TEXT\n");
});

test("a merge commits what is left in the user's name, and a repeat after a crash does nothing twice", async () => {
  const { sh, top, open, overview, merge, state } = project();
  sh(`${edit("numbers", "s/^2$/two/")}; ${COMMIT}; echo left > left`);
  const seen = await overview();
  const untouched = state();
  await expect(finishMerge(await open(), seen)).rejects.toThrow("before it had merged");
  expect(state()).toBe(untouched);

  sh(`${edit("numbers", "s/^19$/nineteen/")}; ${COMMIT}; echo mine > untracked`, top);
  const { commit } = await merge(seen);
  expect(sh("grep -c 'two\\|nineteen' numbers; cat left; git status -s; git log -1 --format='%an %s'", top)).toBe(
    "2\nleft\n?? untracked\nOwner Merge task\n",
  );
  expect(sh("git status -s; git log -1 --format='%H %an %s'")).toBe(`${commit} Owner DEV-1: Greet\n`);
  expect((await overview()).totals.files).toBe(0);

  const merged = sh("git rev-parse main");
  for (const _ of ["once", "again"]) expect(await finishMerge(await open(), seen)).toEqual({ commit, remark: "" });
  expect(sh("git status -s; git rev-parse main task")).toBe(`${merged}${commit}\n`);
  await expect(merge(seen)).rejects.toThrow("no longer what was shown");
});

test.each([
  ["a file was edited since", "echo 2 >> ../work/a", /no longer what was shown/],
  ["a file was added since", "echo 2 > ../work/later", /no longer what was shown/],
  ["a commit was made since", `cd ../work; ${COMMIT}`, /no longer what was shown/],
  ["the target was rewound", "git reset -q --hard HEAD~", /no longer what was shown/],
  ["another branch is checked out", "git checkout -qb other", /would now go to other/],
  ["the target is detached", "git checkout -q --detach", /detached HEAD/],
  ["one of its files is edited in the target", "echo 2 >> a", /uncommitted changes in a,/],
  ["one of its files is staged in the target", "echo 2 > added; git add added", /uncommitted changes in added/],
  ["the same file lies there untracked", "echo theirs > added", /would overwrite added/],
  ["the target's branch is locked", "touch .git/refs/heads/main.lock", /Nothing was changed.*main\.lock/s],
  ["the task's branch is locked", "touch .git/refs/heads/task.lock", /Nothing was changed.*task\.lock/s],
  ["the target's index is locked", "touch .git/index.lock", /middle of another git command/],
  ["the target is in a merge", "git rev-parse HEAD > .git/MERGE_HEAD", /middle of a merge/],
  ["the worktree is in a rebase", "mkdir .git/worktrees/work/rebase-merge", /middle of a rebase/],
  ["it conflicts", `echo mine > a; ${COMMIT}`, /conflicts with main in a\./],
  ["an untracked file is in the way", "echo mine > added", /would overwrite added/],
  ["an ignored file is in the way", "echo mine > .env", /would overwrite \.env/],
  [
    "a checkout needs the repository's filter",
    "git config filter.f.smudge cat; echo '.env filter=f' > .git/info/attributes; touch -t 200101010000 ../work/.env; git -C ../work update-index -q --refresh; true",
    /Merging \.env takes a filter/,
  ],
  [
    "it needs the repository's merge driver",
    `git config merge.m.driver true; echo 'a merge=m' > .gitattributes; echo mine > a; ${COMMIT}`,
    /Merging a takes a filter or merge driver/,
  ],
])("a merge changes not one byte if %s", async (_, meanwhile, reason) => {
  const { sh, top, overview, merge, state } = project(`git commit -qm first --allow-empty; ${FILES}`);
  sh("echo theirs > .env; git add -f .env; git commit -qm env; echo theirs > a; echo theirs > added");
  const seen = await overview();
  sh(meanwhile, top);
  const before = state();
  await expect(merge(seen)).rejects.toThrow(reason);
  expect(state()).toBe(before);
});

test("the overview foretells a conflict, and says why a folder has no diff or nothing to merge", async () => {
  const { sh, top, home, scratch, open, overview } = project();
  sh("echo theirs > a");
  sh(`echo mine > a; ${COMMIT}; echo more >> numbers; git stash -q`, top);
  expect((await overview()).mergeObstacle.conflicts).toEqual(["a"]);
  await expect(open(home)).rejects.toThrow("is not in a git repository");
  await expect(open(join(home, "gone"))).rejects.toThrow("is gone");
  await expect(open(sh("git init -q ../other; cd ../other; pwd").trim())).rejects.toThrow("not in the repository of");
  sh("git stash pop -q", top);
  expect(await withScratch(scratch, async (folder) => readOverview(await open(top), folder))).toMatchObject({
    isInPlace: true,
    files: [{ path: "numbers" }],
    mergeObstacle: { reason: expect.stringContaining("nothing to merge") },
  });
});

test("with two merge bases the diff is still what the merge brings", async () => {
  const { sh, top, overview, merge } = project();
  for (const name of ["one", "two", "three"]) sh(`git checkout -qb ${name} main; echo ${name} > ${name}; ${COMMIT}`);
  sh(`git checkout -q task; git merge -q --no-ff one two three; git rm -q one two three; echo own > own; ${COMMIT}`);
  sh("git merge -q one; git merge -q two; git merge -q three", top);
  const seen = await overview();
  expect(seen.files.map(({ status, path }) => `${status.charAt(0).toUpperCase()}\t${path}\n`).join("")).toBe(
    "D\tone\nA\town\nD\tthree\nD\ttwo\n",
  );
  expect(seen.commits).toBe(2);
  await merge(seen);
  expect(sh("git diff --name-status HEAD~ HEAD", top)).toBe("D\tone\nA\town\nD\tthree\nD\ttwo\n");
});

test("in place, the diff is the work since the session began", async () => {
  const { sh, top, scratch, open } = project();
  const since = (startCommit) =>
    withScratch(scratch, async (folder) => readOverview({ ...(await open(top)), startCommit }, folder));
  const start = sh("git rev-parse HEAD", top).trim();
  sh(`echo new > committed; ${COMMIT}; echo new > left`, top);
  expect(await since(start)).toMatchObject({
    files: [{ path: "committed" }, { path: "left" }],
    commits: 1,
    caveats: [],
  });
  expect(await since(null)).toMatchObject({ totals: { files: 5 }, commits: 2 });
  const unknown = { files: [{ path: "left" }], caveats: [expect.stringContaining("not known")] };
  for (const lost of [undefined, "1".repeat(40)]) expect(await since(lost)).toMatchObject(unknown);
});

test("a commit that would be unsigned, or not in the user's name, is foretold", async () => {
  const { sh, top, overview, merge } = project();
  sh(`echo new > a; ${COMMIT}; echo left > left`);
  expect((await overview()).commitCaveats).toEqual([]);
  sh(`printf '[user]\\nuseConfigOnly = true\\n' > ~/.gitconfig; git config commit.gpgSign true`);
  const seen = await overview();
  expect(seen.commitCaveats).toEqual([expect.stringContaining("no name"), expect.stringContaining("unsigned")]);
  await merge(seen);
  expect(sh("git log -1 --format='%an %G?'", top)).toBe("Handback N\n");
});

test("a branch that is checked out while the merge is worked out gets nothing", async () => {
  const { sh, top, bin, overview, merge } = project();
  sh("echo new > a");
  const seen = await overview();
  const git = sh("command -v git").trim();
  const switching = `[ "$3" = commit-tree ] && "${git}" -C "${top}" checkout -qB other\nexec "${git}" "$@"`;
  writeFileSync(join(bin, "git"), `#!/bin/sh\n${switching}\n`, { mode: 0o755 });
  await merge(seen);
  expect(sh("cat a; git show other:a main:a; git status -s", top)).toBe("a\na\nnew\n");
});

test("a push sends what was shown, forces nothing unasked, and passes on nothing that a hook prints", async () => {
  const { sh, top, overview, push, state } = project();
  sh("echo new > a");
  expect((await overview()).pushRoute).toContain("no remote");
  sh("git init -q --bare ../remote; git remote add origin https://me:secret@127.0.0.1/remote");
  const elsewhere = await overview();
  expect(elsewhere.pushRoute).toMatchObject({ remote: { address: "https://127.0.0.1/remote" }, earlierCommits: 1 });
  sh("git remote set-url origin ~/remote; git push -q origin main");
  await expect(push(elsewhere)).rejects.toThrow("its remote is no longer what was shown");
  const seen = await overview();
  expect(seen.pushRoute.earlierCommits).toBe(0);

  sh(`printf '#!/bin/sh\\necho "fatal: some code"; exit 1' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push`, top);
  const before = state();
  const { message } = await push(seen).catch((error) => error);
  expect(message).toMatch(/pre-push hook/);
  expect(message).not.toContain("some code");
  expect(state()).toBe(before);

  sh("rm .git/hooks/pre-push", top);
  const { commit } = await push(seen);
  expect(sh("git status -s; git rev-parse task; git -C ../remote rev-parse task task^{tree}")).toBe(
    `${commit}\n${commit}\n${seen.shown.tree}\n`,
  );
  sh("git commit -q --amend -m rewritten");
  await expect(push(await overview())).rejects.toThrow("has commits that this one lacks");
  expect(sh("git -C ../remote rev-parse task")).toBe(`${commit}\n`);
});
