/** How a page gets its context, and reads with it. */

import { isRefusal } from "@handback/protocol/refusal";
import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { listFactors } from "../../core/accounts/authenticators.ts";
import { listNotices } from "../../core/accounts/notices.ts";
import type { Person } from "../../core/actor.ts";
import { listComputers } from "../../core/computers/list-computers.ts";
import type { AccountContext, Context } from "../../core/context.ts";
import { getInbox } from "../../core/inbox/get-inbox.ts";
import { listProjects } from "../../core/projects/find-project.ts";
import { sharedServices } from "../../core/shared-services.ts";
import { listMembers } from "../../core/workspaces/list-members.ts";
import { listWorkspaces, type WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { signInPath } from "../../ui/account/return-path.ts";
import { PATH_HEADER } from "./path-header.ts";
import { currentPerson } from "./request.ts";

export interface WorkspaceProps<Params = object> {
  params: Promise<{ workspace: string } & Params>;
}

/** Sends whoever is not signed in to do so. */
export async function accountContext(): Promise<AccountContext & { actor: Person }> {
  const actor = await currentPerson();
  if (!actor) redirect(signInPath((await headers()).get(PATH_HEADER) ?? "/"));
  return { services: sharedServices(), actor };
}

export interface PageContext extends Context {
  actor: Person;
  workspace: WorkspaceView;
  /** All of the person's. */
  workspaces: WorkspaceView[];
  /** Taken before anything is read. A page gives it to `Watch`. */
  renderedAt: number;
}

/** The same object throughout a request, so that the reads below are shared by the shell and its page. */
export const workspaceContext = cache(async (workspaceId: string): Promise<PageContext> => {
  const renderedAt = sharedServices().now().getTime();
  const ctx = await accountContext();
  const workspaces = await listWorkspaces(ctx);
  const workspace = workspaces.find(({ id }) => id === workspaceId);
  if (!workspace) {
    // Someone who has lost a workspace has a notice that says why, which the start page shows.
    if ((await listNotices(ctx)).length > 0) redirect("/");
    notFound();
  }
  return { ...ctx, workspaceId, workspace, workspaces, renderedAt };
});

export const readFactors = cache(listFactors);
export const readInbox = cache(getInbox);
export const readProjects = cache(listProjects);
export const readMembers = cache(listMembers);
export const readComputers = cache(listComputers);

/** Undefined if what an address names does not exist, or is someone else's: the page is the same. */
export async function ifFound<Value>(read: Promise<Value>): Promise<Value | undefined> {
  try {
    return await read;
  } catch (error) {
    if (isRefusal(error) && ["not_found", "invalid_input"].includes(error.code)) return undefined;
    throw error;
  }
}

export async function orNotFound<Value extends object>(read: Promise<Value>): Promise<Value> {
  return (await ifFound(read)) ?? notFound();
}
