"use client";
/** One computer's worktrees of a project, each with its sessions, and the dialogs that change them. */
import { DEFAULT_WORKTREE, type Health } from "@handback/protocol/worktrees/vocabulary";
import { Folder, FolderGit2, GitBranch, Monitor, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { Presence } from "../computers/presence.tsx";
import { Button, IconButton } from "../kit/button.tsx";
import { Menu } from "../kit/menu.tsx";
import { NewSessionDialog } from "../sessions/new-session-dialog.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { CreateDialog } from "./create-dialog.tsx";
import { DeleteDialog } from "./delete-dialog.tsx";
import { DeletedList } from "./deleted-list.tsx";
import type { ProjectFolder, Worktree } from "./project-folder.ts";
import { RenameDialog } from "./rename-dialog.tsx";
import { SessionEntry } from "./session-entry.tsx";

const PLAIN_FOLDER: Worktree = { name: DEFAULT_WORKTREE, branch: null, health: "clean", managed: false };
const HEALTH_WORDS: Record<Health, string | null> = {
  clean: null,
  missing: "Missing: its folder is gone",
  prunable: "Prunable: run git worktree repair in the project's folder",
};

type Choice = { type: "create" } | { type: "start" | "rename" | "delete"; worktree: Worktree };

interface RowProps {
  worktree: Worktree;
  isInGit: boolean;
  onChoose(choice: Choice): void;
}

function WorktreeRow({ worktree, isInGit, onChoose }: RowProps): ReactNode {
  const name = revealHidden(worktree.name);
  const isDefault = worktree.name === DEFAULT_WORKTREE;
  const Icon = isDefault ? Folder : FolderGit2;
  const warning = HEALTH_WORDS[worktree.health];
  const items = [
    { label: "Rename", icon: <Pencil />, onClick: () => onChoose({ type: "rename", worktree }) },
    // Git cannot say what a prunable worktree holds, so the computer would refuse to delete it, as it would a locked one.
    ...(worktree.health === "prunable" || worktree.locked
      ? []
      : [{ label: "Delete", icon: <Trash2 />, isDanger: true, onClick: () => onChoose({ type: "delete", worktree }) }]),
  ];
  return (
    <div className="flex items-center">
      <div className="flex min-w-0 flex-1 gap-2 py-1.5 pl-2">
        <Icon className={`mt-0.75 md:mt-0.5 ${warning ? "text-warn" : "text-muted"}`} />
        <div className="min-w-0">
          <h4 className="truncate font-medium" title={name}>
            {name}
          </h4>
          <p className="flex items-center gap-1 text-muted text-xs">
            {worktree.branch && <GitBranch role="img" aria-label="Branch" className="size-3" />}
            <span className="truncate">
              {worktree.branch ? revealHidden(worktree.branch) : isInGit ? "On no branch" : "Not a git repository"}
            </span>
          </p>
          {warning && <p className="text-warn text-xs">{warning}</p>}
          {worktree.locked && !isDefault && (
            <p className="text-muted text-xs">Locked: to delete it, first run git worktree unlock on it</p>
          )}
        </div>
      </div>
      <IconButton
        label={`New session in ${name}`}
        icon={<Plus />}
        disabled={warning !== null}
        onClick={() => onChoose({ type: "start", worktree })}
      />
      {isDefault ? <span className="w-10 md:w-8" /> : <Menu label={`More for worktree ${name}`} items={items} />}
    </div>
  );
}

export function FolderTree({
  folder,
  sessions,
}: {
  folder: ProjectFolder;
  sessions: readonly SessionLine[];
}): ReactNode {
  const { computer, repository } = folder;
  const [choice, setChoice] = useState<Choice | null>(null);
  // A late answer to one dialog must not close the next.
  const onClose = (): void => setChoice((current) => (current === choice ? null : current));
  const worktrees = repository?.worktrees ?? [PLAIN_FOLDER];
  const hasNoStart = repository?.lacksCommit && repository.freeBranches.length === 0;
  const sessionsIn = ({ name }: Worktree): SessionLine[] =>
    sessions.filter(({ worktree }) => (worktree ?? DEFAULT_WORKTREE) === name);
  const placed = new Set(worktrees.flatMap(sessionsIn));
  const strays = sessions.filter((session) => !placed.has(session));
  const entries = (listed: SessionLine[]): ReactNode => (
    <ul>
      {listed.map((session) => (
        <SessionEntry key={session.id} folder={folder} session={session} />
      ))}
    </ul>
  );

  return (
    <section aria-label={computer.name} className="border-b p-2 md:px-3">
      <div className="flex h-10 items-center gap-2 pl-2 md:h-8">
        <Monitor className="text-muted" />
        <h3 className="mr-auto truncate font-medium text-muted">{computer.name}</h3>
        {!computer.online && <Presence computer={computer} />}
        {repository && !hasNoStart && (
          <Button variant="quiet" onClick={() => setChoice({ type: "create" })}>
            New worktree
          </Button>
        )}
      </div>
      {worktrees.map((worktree) => (
        <section key={worktree.name} aria-label={`Worktree ${worktree.name}`} className="mt-1">
          <WorktreeRow worktree={worktree} isInGit={repository !== undefined} onChoose={setChoice} />
          {entries(sessionsIn(worktree))}
        </section>
      ))}
      {hasNoStart && <p className="px-2 pt-2 text-muted text-xs">Worktrees can be made after the first commit.</p>}
      {strays.length > 0 && (
        <h4 className="mt-2 border-t pt-3 pb-1 pl-2 text-muted text-xs">In worktrees that are gone</h4>
      )}
      {strays.length > 0 && entries(strays)}
      {sessions.length === 0 && (
        <p className="px-2 pt-2 pb-1 text-muted text-xs">Press + to start an agent or a shell, with no task.</p>
      )}
      <DeletedList folder={folder} />
      {choice?.type === "create" && <CreateDialog folder={folder} onClose={onClose} />}
      {choice?.type === "start" && (
        <NewSessionDialog folder={folder} worktree={choice.worktree.name} onClose={onClose} />
      )}
      {choice?.type === "rename" && <RenameDialog folder={folder} worktree={choice.worktree.name} onClose={onClose} />}
      {choice?.type === "delete" && (
        <DeleteDialog
          folder={folder}
          worktree={choice.worktree}
          running={sessionsIn(choice.worktree).filter(({ live }) => live)}
          onClose={onClose}
        />
      )}
    </section>
  );
}
