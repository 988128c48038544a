/** The worktree operations of one project folder. Worktrees go by their shown names; errors are Refusals. */

import type { BaseBranch, DeletedWorktree } from "@handback/protocol/link/description";
import { Refusal } from "@handback/protocol/refusal";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import type { Deletion, Inspection } from "@handback/protocol/worktrees/wording";
import { describeBases, findBase, listBases } from "./bases.ts";
import { type CreateRequest, createWorktree, freeName } from "./create.ts";
import { DeletedWorktrees } from "./deleted.ts";
import { type Environment, Git } from "./git.ts";
import { worktreeIdIn } from "./identity.ts";
import {
  type Branch,
  defaultWorktree,
  type Entry,
  findEntry,
  listBranches,
  listEntries,
  type Notes,
  type Origin,
  openNotes,
  originOf,
  type Worktree,
  type WorktreeContext,
  worktreeAt,
  writeNote,
} from "./list.ts";
import { sameName } from "./names.ts";
import { inspectWorktree, removeWorktree } from "./remove.ts";
import { listMoved, repairMoved } from "./repair.ts";
import { findRepository, type Repository, takeTurn } from "./repository.ts";
import { type RestoreRequest, restoreWorktree } from "./restore.ts";
import { claimBranches } from "./reused-keys.ts";
import { findTaskBranch } from "./task-branch.ts";
import { checkedOutBranch, ensureTaskWorktree, type TaskOutcome, type TaskRequest } from "./task-worktree.ts";
import { watchRepository } from "./watch.ts";

export class ProjectWorktrees {
  private readonly notes: Notes;

  /** `namesPath` is a file for this project alone, in the relay's data folder. Other projects have theirs. */
  constructor(
    private readonly folder: string,
    private readonly environment: Environment,
    namesPath: string,
    private readonly otherNamesPaths: () => string[] = () => [],
  ) {
    this.notes = openNotes(namesPath);
  }

  /** `default` first, hidden ones included. A folder that is no repository has only `default`. */
  async list(): Promise<Worktree[]> {
    const repository = await this.find();
    if (!repository) return [defaultWorktree(this.folder, this.folder)];
    return (await this.entries(repository)).filter(({ withheld }) => !withheld).map(({ worktree }) => worktree);
  }

  async named(name: string): Promise<Worktree> {
    const worktree = (await this.list()).find((each) => sameName(each.name, name));
    if (!worktree) throw unknownName(name);
    return worktree;
  }

  /** What the task's worktree that holds `folder` was made from. It is empty for any other worktree. */
  async originAt(folder: string): Promise<Origin> {
    const repository = await this.find();
    const entries = repository ? await this.entries(repository) : [];
    return originOf(entryAt(entries, folder)?.note);
  }

  /** Notes that the task's worktree that holds `folder` now has that later commit of one of its prerequisites. */
  notePrerequisite(folder: string, task: string, commit: string): Promise<void> {
    return this.inTurn(async ({ repository, notes, entries }) => {
      const { record, note } = entryAt(entries, folder) ?? {};
      const earlier = note?.prerequisites?.find((each) => each.task === task);
      if (!record || !note || !earlier) return;
      const prerequisites = note.prerequisites?.map((each) => (each === earlier ? { task, commit } : each));
      // If the prerequisite's history was rewritten, the start holds work that it has given up.
      const start = (await repository.git.contains(commit, earlier.commit)) ? note.start : undefined;
      await writeNote(repository, notes, record, { ...note, prerequisites, start });
    });
  }

  async isRepository(): Promise<boolean> {
    return (await this.find()) !== null;
  }

  async hasCommit(): Promise<boolean> {
    return Boolean(await (await this.find())?.git.head());
  }

  /** `sort` is a key of `git for-each-ref`. */
  async branches(sort?: string): Promise<Branch[]> {
    const repository = await this.find();
    return repository ? listBranches(repository, await this.entries(repository), sort) : [];
  }

  /** Those of these branches that a task can start from, with `first` at the top. */
  bases(branches: Branch[], first: string | undefined): Promise<BaseBranch[]> {
    return listBases(Git.at(this.folder, this.environment), branches, first);
  }

  /** Where the task's branch would begin, unless it has one. Refuses a `named` base that does not exist. */
  async baseFor(task: string, named: string | undefined): Promise<BaseBranch | undefined> {
    const repository = await this.find();
    if (!repository) return undefined;
    const [branches, entries] = await Promise.all([listBranches(repository, []), this.entries(repository)]);
    const name = named ? findBase(branches, named).localName : checkedOutBranch({ repository, entries });
    if (!name || findTaskBranch(branches, task)) return undefined;
    return (await describeBases(repository.git, branches, [name]))[0];
  }

  /** Where sessions run in each worktree that has an id. It first repairs those that moved with the project's folder. */
  async foldersById(): Promise<Map<string | undefined, string>> {
    const repository = await this.find();
    if (!repository) return new Map();
    await this.repair();
    const linked = (await this.entries(repository)).filter(({ worktree }) => worktree.health === "clean");
    return new Map(linked.map(({ record, worktree }) => [record && worktreeIdIn(record), worktree.folder]));
  }

  async repair(): Promise<void> {
    const repository = await this.find();
    if (repository && listMoved(repository).length > 0) await takeTurn(repository, () => repairMoved(repository));
  }

  /** Resolves to the function that stops it, or to null if there is no repository to watch. */
  async watch(onChange: () => void): Promise<(() => void) | null> {
    const repository = await this.find();
    return repository && watchRepository(repository, onChange);
  }

  create(request: CreateRequest): Promise<Worktree> {
    return this.inTurn(async (context) => this.at(await createWorktree(context, request)));
  }

  /** Null without a repository or a first commit: the task then runs in the project folder. */
  async forTask(request: TaskRequest): Promise<({ worktree: Worktree } & TaskOutcome) | null> {
    const repository = await this.find();
    if (!repository || !(request.base ?? request.defaultBase ?? (await repository.git.head()))) return null;
    return this.inTurn(async (context) => {
      let branches = await listBranches(repository, context.entries);
      const tasks = [request.task, ...(request.dependencies ?? [])];
      const renamed = await claimBranches(context, branches, tasks, request);
      if (renamed.length > 0) {
        context.entries = await this.entries(repository);
        branches = await listBranches(repository, context.entries);
      }
      const { path, ...outcome } = await ensureTaskWorktree(context, branches, request);
      return { worktree: await this.at(path), ...outcome, remarks: [...renamed, ...outcome.remarks] };
    });
  }

  rename(worktree: string, newName: string): Promise<Worktree> {
    return this.inTurn(async ({ repository, notes, entries }) => {
      const entry = named(entries, worktree);
      if (!entry.record || entry.worktree.name === DEFAULT_WORKTREE) {
        throw new Refusal("refused", "The project's and the repository's own folders cannot be renamed.");
      }
      const name = freeName(
        entries.filter((other) => other !== entry),
        newName,
      );
      await writeNote(repository, notes, entry.record, { managed: false, ...entry.note, name });
      return { ...entry.worktree, name };
    });
  }

  /** What to tell the user before `delete`. It refuses whatever that would. */
  inspect(worktree: string): Promise<Inspection> {
    return this.inTurn(({ repository, entries }) => inspectWorktree(repository, named(entries, worktree)));
  }

  /** Stop its sessions first: what they write after the saving is not saved. */
  delete(worktree: string, { keepBranch = false }: { keepBranch?: boolean } = {}): Promise<Deletion> {
    return this.inTurn((context) => removeWorktree(context, named(context.entries, worktree), keepBranch));
  }

  /** Those that can be restored, newest first. */
  async deleted(): Promise<DeletedWorktree[]> {
    const repository = await this.find();
    const all = repository ? await new DeletedWorktrees(repository, this.notes).list() : [];
    return all.map(({ record: _record, files: _files, ...described }) => described);
  }

  restore(request: RestoreRequest): Promise<Worktree> {
    return this.inTurn(async (context) => this.at(await restoreWorktree(context, request)));
  }

  private find(): Promise<Repository | null> {
    return findRepository(this.folder, this.environment);
  }

  private entries(repository: Repository): Promise<Entry[]> {
    return listEntries(repository, this.notes, this.otherNamesPaths().map(openNotes));
  }

  private async at(path: string): Promise<Worktree> {
    const worktree = (await this.list()).find((each) => each.path === path);
    if (!worktree) throw new Refusal("not_found", `The worktree at ${path} has gone.`);
    return worktree;
  }

  private async inTurn<Value>(work: (context: WorktreeContext) => Promise<Value>): Promise<Value> {
    const repository = await this.find();
    if (!repository) throw new Refusal("refused", `${this.folder} is not in a git repository.`);
    const { notes } = this;
    return takeTurn(repository, async () => {
      await repairMoved(repository);
      return work({ repository, notes, entries: await this.entries(repository) });
    });
  }
}

function entryAt(entries: Entry[], folder: string): Entry | undefined {
  const found = worktreeAt(
    entries.map(({ worktree }) => worktree),
    folder,
  );
  return entries.find(({ worktree }) => worktree === found);
}

function unknownName(name: string): Refusal {
  return new Refusal("not_found", `There is no worktree named ${name}.`);
}

function named(entries: Entry[], name: string): Entry {
  const entry = findEntry(entries, name);
  if (!entry) throw unknownName(name);
  return entry;
}
