/** Worktrees and branches, read from git every time. */

import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { TASK_BRANCH_FOLDERS } from "@handback/protocol/worktrees/branch-names";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import { z } from "zod";
import { isWithin } from "../store/project-folders.ts";
import { StoredFile } from "../store/stored-file.ts";
import { firstFree, sameName } from "./names.ts";
import type { Repository } from "./repository.ts";

export const WORKTREES_FOLDER = join(".claude", "worktrees");
/** Lies in git's record of a worktree, so it follows a move and goes with a removal. */
const MARK = "handback-id";
/** The reason of the lock that a worktree has from its first moment until it is complete. */
export const BEING_MADE = "Handback has not finished making it";
/** The reason of the lock on a throw-away checkout, which no list shows. */
export const ON_TRIAL = "Handback is running checks in it";
/** What a task's branch was made from. The worktrees of release 0.1.0 have none of this. */
export const originSchema = z.object({
  /** The local branch that the work is for. */
  base: z.string().optional(),
  /** The commit at which the branch was made, which holds the work of the prerequisites. */
  start: z.string().optional(),
  /** The tasks whose work the base lacked, and the commit of each that was merged into `start`. */
  prerequisites: z.array(z.object({ task: z.string(), commit: z.string() })).optional(),
});
export type Origin = z.infer<typeof originSchema>;
const noteSchema = originSchema.extend({ name: z.string(), managed: z.boolean(), taskBranch: z.string().optional() });
export type Note = z.infer<typeof noteSchema>;
export type Notes = StoredFile<Record<string, Note>>;

export interface Worktree {
  name: string;
  path: string;
  /** Where sessions run: the same subfolder as the project's. */
  folder: string;
  branch: string | null;
  /** `missing`: its folder is gone. `prunable`: the folder is there but no longer linked to git. */
  health: "clean" | "missing" | "prunable";
  managed: boolean;
  hidden: boolean;
  locked: boolean;
}
/** `record` is git's folder about a linked worktree; the main one has none. One that is `withheld` is neither listed nor found. */
export type Entry = {
  worktree: Worktree;
  head: string | null;
  record?: string;
  note?: Note;
  withheld?: "foreign" | "half_made";
};

export type WorktreeContext = { repository: Repository; notes: Notes; entries: Entry[] };

export interface Branch {
  name: string;
  remote: boolean;
  commit: string;
  /** The local branch that a worktree on it would have. */
  localName: string;
  checkedOutIn: string | null;
  /** Why a new worktree could not use it. */
  unavailable: string | null;
}

export function originOf(note: Note | undefined): Origin {
  return originSchema.parse(note ?? {});
}

/** A task's note outlives its worktree for as long as its branch does. */
export function originOfBranch(notes: Notes, branch: string | undefined): Origin {
  return originOf(Object.values(notes.read() ?? {}).findLast(({ taskBranch }) => branch && taskBranch === branch));
}

export function openNotes(path: string): Notes {
  return new StoredFile(path, { version: 1, schema: z.record(z.string(), noteSchema) });
}

export function readText(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
}

export function listRecords(common: string): string[] {
  const folder = join(common, "worktrees");
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

export function recordsByPath({ common }: Repository): Map<string, string> {
  return new Map(
    listRecords(common).map((record) => [dirname(resolve(record, readText(join(record, "gitdir")))), record]),
  );
}

/** Also forgets the notes of worktrees that are gone, unless one still tells of a task's branch. */
export async function writeNote(repository: Repository, notes: Notes, record: string, note: Note): Promise<void> {
  const id = randomUUID();
  const pattern = TASK_BRANCH_FOLDERS.map((folder) => `refs/heads/${folder}`);
  const branches = (await repository.git.run("for-each-ref", "--format=%(refname:lstrip=2)", ...pattern)).split("\n");
  const isWanted = ({ taskBranch }: Note): boolean =>
    taskBranch !== undefined && taskBranch !== note.taskBranch && branches.includes(taskBranch);
  rmSync(join(record, MARK), { force: true });
  writeFileSync(join(record, MARK), id, { flag: "wx" });
  const live = listRecords(repository.common).map((each) => readText(join(each, MARK)));
  await notes.update((all = {}) => ({
    ...Object.fromEntries(Object.entries(all).filter(([key, each]) => live.includes(key) || isWanted(each))),
    [id]: note,
  }));
}

export function defaultWorktree(path: string, folder: string): Worktree {
  const health = existsSync(folder) ? "clean" : "missing";
  return { name: DEFAULT_WORKTREE, path, folder, branch: null, health, managed: false, hidden: false, locked: false };
}

/** `others` are the notes of the other projects, which may share the repository. */
export async function listEntries(repository: Repository, notes: Notes, others: Notes[]): Promise<Entry[]> {
  const blocks = (await repository.git.run("worktree", "list", "--porcelain", "-z")).split("\0\0").filter(Boolean);
  const records = recordsByPath(repository);
  const stored = new Map(Object.entries(notes.read() ?? {}));
  const foreign = new Map(others.flatMap((each) => Object.entries(each.read() ?? {})));
  const entries = blocks.flatMap((block, index): Entry[] => {
    const field = (key: string): string | undefined =>
      block
        .split("\0")
        .find((line) => line.startsWith(key))
        ?.slice(key.length);
    if (field("bare") !== undefined || field("locked ") === ON_TRIAL) return [];
    // Where the git folder lies apart, as a submodule's does, git names that folder as the main worktree.
    const path = index === 0 && !records.has(repository.top) ? repository.top : resolve(field("worktree ") ?? "");
    const record = records.get(path);
    const mark = record ? readText(join(record, MARK)) : "";
    const note = stored.get(mark);
    const isForeign = path !== repository.top && foreign.get(mark)?.managed;
    const isHalfMade = path !== repository.top && field("locked ") === BEING_MADE;
    const managed = note?.managed ?? false;
    const linked = existsSync(join(path, ".git")) ? "clean" : "prunable";
    const worktree: Worktree = {
      name: path === repository.top ? DEFAULT_WORKTREE : (note?.name ?? basename(path)),
      path,
      folder: resolve(path, repository.prefix),
      branch: field("branch refs/heads/") ?? null,
      health: existsSync(path) ? linked : "missing",
      managed,
      hidden: path !== repository.top && !managed && dirname(path).endsWith(sep + WORKTREES_FOLDER),
      locked: field("locked") !== undefined && !isHalfMade,
    };
    const head = field("HEAD ") ?? "";
    const withheld = isForeign ? "foreign" : isHalfMade ? "half_made" : undefined;
    return [{ worktree, head: /[^0]/.test(head) ? head : null, record, note, withheld }];
  });
  // Chosen names come before names taken from folders, so a worktree added by hand never takes one over.
  const rank = (entry: Entry): number => (entry.worktree.path === repository.top ? 0 : entry.note ? 1 : 2);
  entries.sort((one, other) => rank(one) - rank(other));
  for (const [index, { worktree }] of entries.entries()) {
    worktree.name = firstFree(worktree.name, (name) => findEntry(entries.slice(0, index), name) !== undefined);
  }
  return entries;
}

export function findEntry(entries: Entry[], name: string): Entry | undefined {
  return entries.find(({ worktree, withheld }) => !withheld && sameName(worktree.name, name));
}

export async function listBranches({ git }: Repository, entries: Entry[], sort: string = "refname"): Promise<Branch[]> {
  const output = await git.run(
    "for-each-ref",
    `--sort=${sort}`,
    "--format=%(refname) %(objectname) %(symref)",
    "refs/heads",
    "refs/remotes",
  );
  const rows = output.split("\n").map((line) => line.split(" "));
  const refs = new Set(rows.map(([ref]) => ref));
  return rows.flatMap(([ref = "", commit = "", target]): Branch[] => {
    if (!ref || target) return [];
    const remote = ref.startsWith("refs/remotes/");
    const name = ref.split("/").slice(2).join("/");
    const localName = remote ? name.slice(name.indexOf("/") + 1) : name;
    const holder = remote ? undefined : entries.find(({ worktree }) => worktree.branch === name);
    const checkedOutIn =
      holder?.withheld === "foreign" ? "another project's worktree" : (holder?.worktree.name ?? null);
    let unavailable = checkedOutIn && `${name} is checked out in ${checkedOutIn}.`;
    if (remote && refs.has(`refs/heads/${localName}`)) unavailable = `The local branch ${localName} already exists.`;
    return [{ name, remote, commit, localName, checkedOutIn, unavailable }];
  });
}

/** The innermost worktree that holds a folder. */
export function worktreeAt(worktrees: Worktree[], folder: string): Worktree | undefined {
  return worktrees
    .filter(({ path }) => isWithin(path, folder))
    .sort((one, other) => other.path.length - one.path.length)[0];
}
