// Kinds of repository that people really have, each as lines of shell. Every script runs with `set -e`.

export interface RepositoryKind {
  name: string;
  /** Options for `git init`. */
  init?: string;
  /** Runs before the first commit of the repository that the remote is made from, which has `a` and `app/b`. */
  seed?: string;
  /** Makes the user's `checkout` from `$REMOTE`, beside `seed`. By default a plain clone. */
  clone?: string;
  /** Runs in the user's checkout afterwards. */
  prepare?: string;
  /** The project's folder, within the checkout. */
  folder?: string;
  /** What the agent does, besides adding a line to `a`. It also checks what it finds. */
  work?: string;
  /** The diff's files besides `a`, each with a part of its patch. */
  files?: Record<string, string>;
  caveats?: RegExp[];
  /** What `project add` says is missing. */
  shortcomings?: RegExp[];
  /** Checks the user's checkout after the push, the merge and the deletion. `$BRANCH` is the task's. */
  after?: string;
}

export const GIT_CONFIG = `[user]\nname = Owner\nemail = owner@example.com
[init]\ndefaultBranch = main
[protocol "file"]\nallow = always
[uploadpack]\nallowFilter = true\n`;

/** Adds the submodule `lib`, which has the submodule `inner`. */
export const LIBRARY = `git init -q ../inner; (cd ../inner; echo deep > deep; commit)
  git init -q ../lib; (cd ../lib; echo one > code; echo out > .gitignore; git submodule -q add "$PWD/../inner" inner; commit
    git checkout -q --detach)
  git submodule -q add "$PWD/../lib" lib`;
const CRYPT =
  "git-crypt init; git-crypt export-key ../key; echo '*.secret filter=git-crypt diff=git-crypt' > .gitattributes";
/** The hook that husky 9 puts into its ignored folder, in short. */
const HUSKY = `mkdir .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_
  for hook in pre-commit pre-push; do
    printf '#!/bin/sh\\nsh -e "$(dirname "$(dirname "$0")")/$(basename "$0")"' > .husky/_/$hook; chmod +x .husky/_/$hook
  done`;

export const KINDS: RepositoryKind[] = [
  {
    name: "submodules, whose remotes are out of reach",
    seed: LIBRARY,
    prepare: "git submodule -q update --init --recursive; rm -rf ../lib ../inner",
    work: "is one cat lib/code; is deep cat lib/inner/deep; git submodule update --init --recursive; echo built > lib/out",
    after: "is '' git -C lib status -s; is one cat lib/code",
  },
  {
    name: "a submodule that the agent moves, and pushes",
    seed: LIBRARY,
    prepare: "git submodule -q update --init",
    shortcomings: [/empty in worktrees too: lib\/inner.*submodule update --init --recursive/s],
    work: "cd lib; echo two > code; commit; git push -q origin HEAD:refs/heads/moved",
    files: { lib: "" },
    caveats: [/lib moves to a commit that changes code/],
    after: "git submodule -q update; is two cat lib/code",
  },
  {
    name: "husky's ignored hooks, and Vitest",
    seed: `mkdir .husky; for hook in pre-commit pre-push; do echo "echo $hook >> '$PWD/../ran'" > .husky/$hook; done
      echo '{ "devDependencies": { "vitest": "4" } }' > package.json`,
    prepare: HUSKY,
    shortcomings: [/Vitest.*"\.claude\/worktrees\/\*\*"/s],
    work: "commit; rm -r .husky/_",
    after: "is 'pre-commit pre-push' xargs < ../ran",
  },
  {
    name: "git-crypt",
    seed: `${CRYPT}; echo old-password > db.secret`,
    prepare: "git-crypt unlock ../key",
    work: "is old-password cat db.secret; echo new-password > db.secret; commit; echo a-token > api.secret",
    files: { "api.secret": "+a-token", "db.secret": "-old-password\n+new-password" },
    after: `is 'new-password a-token' xargs < <(cat db.secret api.secret)
      for git in "git" "git -C $REMOTE"; do is 0 grep -ac 'password\\|a-token' < <($git cat-file --batch-all-objects --batch); done`,
  },
  {
    name: "git-crypt, locked",
    seed: `${CRYPT}; echo password > db.secret`,
    shortcomings: [/git-crypt is locked.*crypt unlock/s],
  },
  {
    name: "Git LFS, set up for this repository alone",
    seed: "git lfs install --local; git lfs track '*.bin'; echo large > old.bin",
    prepare: "git lfs install --local; git lfs pull",
    work: "is large cat old.bin; echo larger > new.bin",
    files: { "new.bin": "+size 7" },
    after: `is larger cat new.bin; git clone -qb $BRANCH "file://$REMOTE" ../again; cd ../again
      git lfs install --local; git lfs pull; is larger cat new.bin`,
  },
  {
    name: "direnv",
    seed: "echo 'export FLAVOUR=mint; PATH_add bin; source more.sh' > .envrc; echo 'export MORE=yes' > more.sh",
    prepare: "direnv allow",
    work: `is "mint yes $PWD/bin" echo $FLAVOUR $MORE "\${PATH%%:*}"`,
  },
  {
    name: "direnv, not allowed",
    seed: "echo 'export FLAVOUR=mint' > .envrc",
    shortcomings: [/not allowed .*\.envrc.*direnv allow/s],
    work: "is '' echo $FLAVOUR",
  },
  {
    name: "a partial clone with a sparse checkout",
    seed: "mkdir far; echo far > far/away",
    clone: `git clone -q --filter=blob:none --sparse "file://$REMOTE" checkout; git -C checkout sparse-checkout set --sparse-index app`,
    work: "is 'a app' xargs < <(ls); mkdir other; echo new > other/file",
    files: { "other/file": "+new" },
    after: "is 'far new' xargs < <(git show main:far/away main:other/file); is '' find far",
  },
  {
    name: "a shallow clone",
    seed: "commit; echo later > later",
    clone: `git clone -q --depth 1 "file://$REMOTE" checkout`,
    work: "commit",
  },
  {
    name: "a bare repository with worktrees",
    clone: `git clone -q --bare "$REMOTE" bare.git; git -C bare.git worktree add -q ../checkout main`,
  },
  { name: "a project in a subfolder", folder: "app", work: "echo more >> app/b", files: { "app/b": "+more" } },
  { name: "a separate git folder", clone: `git clone -q --separate-git-dir apart "$REMOTE" checkout` },
  {
    name: "a project that is itself a submodule",
    clone: `git init -q outer; git -C outer submodule -q add "$REMOTE" part; ln -s outer/part checkout`,
  },
  { name: "SHA-256", init: "--object-format=sha256" },
  // A git before 2.45 has no reftable, and gets a repository whose refs are packed and whose index is split.
  {
    name: "another way to store refs and the index",
    clone: `git clone -q --ref-format=reftable "$REMOTE" checkout || git clone -q "$REMOTE" checkout`,
    prepare: "git pack-refs --all; git config core.splitIndex true; git config feature.manyFiles true",
  },
  {
    name: "autocrlf",
    clone: `git clone -qc core.autocrlf=true "$REMOTE" checkout`,
    work: "is 1 grep -c $'\\r' app/b; printf 'more\\r\\n' >> app/b",
    files: { "app/b": " b\n+more\n" },
    after: "is 2 grep -c $'\\r' app/b",
  },
  {
    name: "odd file names",
    seed: "echo 1 > ':(top)*'; echo 1 > $'two\\nlines'",
    work: "echo 2 > ':(top)*'; rm $'two\\nlines'; echo 3 > ./-n; echo 4 > 'a '; echo 5 > 你好; ln -s a link; chmod +x app/b",
    files: { ":(top)*": "+2", "two\\nlines": "-1", "-n": "+3", "a\\u{20}": "+4", 你好: "+5", link: "+a", "app/b": "" },
    after: "is 4 cat 'a '; is a readlink link; test -x app/b",
  },
];

/** What every script can use. `is EXPECTED COMMAND…` checks what a command prints. */
export const PRELUDE = `set -e
commit() { git add -A; git commit -qm work; }
is() { local got; got=$("\${@:2}") || true; [ "$got" = "$1" ] || { echo "\${*:2} gave '$got', not '$1'" >&2; exit 1; }; }
`;
