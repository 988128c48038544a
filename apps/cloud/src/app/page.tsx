/** The start page leads to the Inbox of the workspace that this browser used last, else the personal one's. */
import { cookies } from "next/headers";
import { redirect } from "next/navigation";
import { workspacePath } from "../core/links.ts";
import { listWorkspaces } from "../core/workspaces/list-workspaces.ts";
import { LAST_WORKSPACE_COOKIE } from "../ui/browser/cookies.ts";
import { accountContext } from "./_server/page-context.ts";

export default async function StartPage(): Promise<never> {
  const workspaces = await listWorkspaces(await accountContext());
  const lastId = (await cookies()).get(LAST_WORKSPACE_COOKIE)?.value;
  redirect(workspacePath((workspaces.find(({ id }) => id === lastId) ?? workspaces[0]).id));
}
