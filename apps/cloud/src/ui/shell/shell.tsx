/** The frame around a workspace's pages: a sidebar on a wide screen, a bottom bar on a phone. */

import { Inbox, Layers, ListOrdered, Monitor, Plus, Settings, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { Link } from "../kit/link.tsx";
import { Logo } from "../kit/logo.tsx";
import type { Paths } from "../paths.ts";
import { ProjectMark } from "../projects/project-mark.tsx";
import { Switcher } from "../workspaces/switcher.tsx";
import { KeepFocus } from "./keep-focus.tsx";
import { BarLink, SearchEntry, SidebarLink } from "./nav-link.tsx";

interface ShellProps {
  paths: Paths;
  workspace: WorkspaceView;
  workspaces: readonly WorkspaceView[];
  projects: readonly { key: string; name: string }[];
  children: ReactNode;
}

export function Shell({ paths, workspace, workspaces, projects, children }: ShellProps): ReactNode {
  const inbox = { href: paths.inbox, label: "Inbox", icon: <Inbox />, showsInboxSize: true };
  const sessions = { href: paths.sessions, label: "Sessions", icon: <SquareTerminal />, covers: [paths.sessions] };
  const computers = { href: paths.computers, label: "Computers", icon: <Monitor /> };
  const settings = { href: paths.settings, label: "Settings", icon: <Settings />, covers: [paths.settings] };
  return (
    <div className="flex min-h-dvh">
      <a
        href="#main"
        className="-translate-y-16 fixed top-2 left-2 z-50 rounded-md bg-surface px-3 py-1.5 focus:translate-y-0"
      >
        Skip to the page
      </a>
      <KeepFocus />
      <nav
        aria-label="Main"
        className="sticky top-0 flex h-dvh w-56 shrink-0 flex-col gap-px overflow-y-auto border-r px-2.5 pb-2.5 max-md:hidden"
      >
        <div className="mb-1 flex h-12 shrink-0 items-center px-1.5">
          <Logo />
        </div>
        <Switcher
          current={workspace}
          workspaces={workspaces}
          className="mb-2 h-8 rounded-md border bg-surface px-1.75 shadow-xs hover:bg-hover"
        />
        <SearchEntry isInBar={false} />
        <SidebarLink {...inbox} />
        <SidebarLink href={paths.queue} label="Queue" icon={<ListOrdered />} />
        <SidebarLink {...sessions} />
        <SidebarLink {...computers} />
        <Link href={paths.projects} className="mt-5 mb-1 px-2 font-medium text-muted text-xs hover:text-ink">
          Projects
        </Link>
        {projects.map(({ key, name }) => (
          <SidebarLink
            key={key}
            href={paths.project(key)}
            label={name}
            icon={<ProjectMark projectKey={key} />}
            covers={[`${paths.project(key)}/`, paths.task(`${key}-`)]}
          />
        ))}
        <SidebarLink href={paths.newProject} label="Add a project" icon={<Plus />} />
        <div className="mt-auto pt-5">
          <SidebarLink {...settings} />
        </div>
      </nav>
      <main
        id="main"
        tabIndex={-1}
        className="flex min-w-0 flex-1 flex-col bg-surface max-md:pb-[calc(3.5rem+env(safe-area-inset-bottom))]"
      >
        {workspaces.length > 1 && (
          <Switcher current={workspace} workspaces={workspaces} className="h-10 border-b bg-subtle px-4 md:hidden" />
        )}
        {children}
      </main>
      <nav
        aria-label="Main"
        className="fixed inset-x-0 bottom-0 z-20 flex bg-surface pb-[env(safe-area-inset-bottom)] shadow-[0_-1px_0_var(--color-line)] md:hidden"
      >
        <BarLink {...inbox} />
        <BarLink
          href={paths.projects}
          label="Projects"
          icon={<Layers />}
          covers={[paths.projects, paths.newProject, paths.task("")]}
        />
        <SearchEntry isInBar />
        <BarLink {...sessions} covers={[paths.sessions, paths.queue]} />
        <BarLink {...computers} />
        <BarLink {...settings} />
      </nav>
    </div>
  );
}
