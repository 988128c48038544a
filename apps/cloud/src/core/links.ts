/** Where things are in the dashboard. */

export const MCP_PATH = "/api/mcp";
export const SKILL_PATH = "/skill.md";
export const IMPORT_PATH = "/api/imports";

/** Also the one audience of OAuth's tokens. */
export function mcpUrl({ config }: { config: { url: string } }): string {
  return config.url + MCP_PATH;
}

export function workspacePath(workspaceId: string): string {
  return `/w/${workspaceId}`;
}

export function workspaceSettingsPath(workspaceId: string): string {
  return `${workspacePath(workspaceId)}/settings/workspace`;
}

export function signInPath(returnTo: string): string {
  return returnTo === "/" ? "/signin" : `/signin?${new URLSearchParams({ next: returnTo })}`;
}

export function projectPath(workspaceId: string, projectKey: string): string {
  return `${workspacePath(workspaceId)}/projects/${projectKey}`;
}

export function taskPath(workspaceId: string, taskKey: string): string {
  return `${workspacePath(workspaceId)}/tasks/${taskKey}`;
}

export function commentPath(workspaceId: string, taskKey: string, commentId: string): string {
  return `${taskPath(workspaceId, taskKey)}?comment=${commentId}#comment-${commentId}`;
}

export function taskUrl(ctx: { services: { config: { url: string } }; workspaceId: string }, taskKey: string): string {
  return ctx.services.config.url + taskPath(ctx.workspaceId, taskKey);
}

/** Also an attachment's, which a page sends there with PUT. */
export function imagePath(workspaceId: string, imageId: string): string {
  return `/api/images/${workspaceId}/${imageId}`;
}

export function thumbnailPath(workspaceId: string, imageId: string): string {
  return `${imagePath(workspaceId, imageId)}?thumbnail=1`;
}

export function exportPath(workspaceId: string): string {
  return `/api/exports/${workspaceId}`;
}

export function sessionPath(workspaceId: string, shortId: string): string {
  return `${workspacePath(workspaceId)}/sessions/${shortId}`;
}

/** With `add`, the page opens the dialog that queues those tasks. */
export function queuePath(workspaceId: string, add: readonly string[] = [], atOnce?: number): string {
  const path = `${workspacePath(workspaceId)}/queue`;
  return add.length > 0 ? `${path}?add=${add.join(",")}${atOnce ? `&at_once=${atOnce}` : ""}` : path;
}

export const INVITATION_PATH = "/invite";

/** In the fragment, the token is sent to no proxy's log. */
export function invitationPath(token: string): string {
  return `${INVITATION_PATH}#${token}`;
}
