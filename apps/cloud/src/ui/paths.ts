/** The dashboard's addresses, beyond those that operations give out too. */
import { projectPath, queuePath, sessionPath, taskPath, workspacePath, workspaceSettingsPath } from "../core/links.ts";

export function pathsIn(workspaceId: string): Paths {
  const inbox = workspacePath(workspaceId);
  return {
    inbox,
    projects: `${inbox}/projects`,
    newProject: `${inbox}/new-project`,
    queue: queuePath(workspaceId),
    sessions: `${inbox}/sessions`,
    usage: `${inbox}/sessions/usage`,
    computers: `${inbox}/computers`,
    settings: `${inbox}/settings`,
    security: `${inbox}/settings/security`,
    securityLog: `${inbox}/settings/log`,
    notifications: `${inbox}/settings/notifications`,
    phone: `${inbox}/settings/phone`,
    agents: `${inbox}/settings/agents`,
    workspace: workspaceSettingsPath(workspaceId),
    members: `${inbox}/settings/members`,
    activity: `${inbox}/settings/activity`,
    newWorkspace: `${inbox}/settings/new-workspace`,
    deleteAccount: `${inbox}/settings/delete-account`,
    project: (key) => projectPath(workspaceId, key),
    editProject: (key) => `${projectPath(workspaceId, key)}/edit`,
    folders: (key) => `${projectPath(workspaceId, key)}/folders`,
    newTask: (key) => `${projectPath(workspaceId, key)}/new-task`,
    session: (shortId) => sessionPath(workspaceId, shortId),
    task: (key) => taskPath(workspaceId, key),
    editTask: (key) => `${taskPath(workspaceId, key)}/edit`,
  };
}

export type Paths = Record<
  | "inbox"
  | "projects"
  | "newProject"
  | "queue"
  | "sessions"
  | "usage"
  | "computers"
  | "settings"
  | "security"
  | "securityLog"
  | "notifications"
  | "phone"
  | "workspace"
  | "members"
  | "activity"
  | "newWorkspace"
  | "deleteAccount"
  | "agents",
  string
> &
  Record<"project" | "editProject" | "folders" | "newTask" | "session" | "task" | "editTask", (key: string) => string>;
