"use client";
/** Says which workspace this is, and leads to the others. It is the browser's own popover, which costs no script. */
import { clsx } from "clsx";
import { Check, ChevronsUpDown, Plus, User, Users } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { keepCookie, LAST_WORKSPACE_COOKIE } from "../browser/cookies.ts";
import { Link } from "../kit/link.tsx";
import { pathsIn } from "../paths.ts";

const ROW = "flex h-11 items-center gap-2.5 rounded-md px-2.5 -outline-offset-2 hover:bg-hover md:h-7.5";

function Mark({ personal }: WorkspaceView): ReactNode {
  return personal ? <User className="text-muted" /> : <Users className="text-muted" />;
}

interface SwitcherProps {
  current: WorkspaceView;
  workspaces: readonly WorkspaceView[];
  className: string;
}

export function Switcher({ current, workspaces, className }: SwitcherProps): ReactNode {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const remember = (): void => keepCookie(LAST_WORKSPACE_COOKIE, current.id);
    remember();
    window.addEventListener("focus", remember);
    return () => window.removeEventListener("focus", remember);
  }, [current.id]);

  const link = { className: ROW, onClick: () => list.current?.hidePopover() };
  return (
    <>
      <button
        type="button"
        popoverTarget={id}
        aria-label={`Workspace: ${current.name}`}
        className={clsx("-outline-offset-2 flex shrink-0 items-center gap-2.5 text-left font-medium", className)}
      >
        <Mark {...current} />
        <span className="min-w-0 flex-1 truncate">{current.name}</span>
        <ChevronsUpDown className="size-3.5 text-muted" />
      </button>
      <div
        ref={list}
        id={id}
        popover="auto"
        className="card inset-x-2 top-auto bottom-[calc(4rem+env(safe-area-inset-bottom))] max-h-[70dvh] w-auto overflow-y-auto border-edge p-1 text-ink shadow-lg max-md:backdrop:bg-terminal/50 md:top-21.5 md:right-auto md:bottom-auto md:left-2.5 md:w-64"
      >
        {workspaces.map((workspace) => (
          <Link
            key={workspace.id}
            href={pathsIn(workspace.id).inbox}
            aria-current={workspace.id === current.id}
            {...link}
          >
            <Mark {...workspace} />
            <span className="min-w-0 flex-1 truncate">{workspace.name}</span>
            {workspace.id === current.id && <Check className="size-3.5" />}
          </Link>
        ))}
        <hr className="-mx-1 my-1" />
        <Link href={pathsIn(current.id).newWorkspace} {...link}>
          <Plus className="text-muted" />
          New workspace
        </Link>
      </div>
    </>
  );
}
