/** The tools for worktrees and branches, with the rules that hold only for agents. */
import { Refusal } from "@handback/protocol/refusal";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { paragraphs } from "@handback/protocol/wording";
import { describeInspection } from "@handback/protocol/worktrees/wording";
import type { ChangeParts } from "../../actions/worktrees.ts";
import * as operations from "../../actions/worktrees.ts";
import { isWithin, requireProject } from "../../store/project-folders.ts";
import { findWorktree } from "../../worktrees/repositories.ts";
import { type Call, confirmIn, nameOf, projectWorktrees } from "./call.ts";
import { viewWorktree } from "./views.ts";

function checkNotInDefault({ caller }: Call<ChangeParts>, verb: string): void {
  if (caller.worktree !== undefined) return;
  throw new Refusal("refused", `A session in \`default\` may create worktrees, but not ${verb} them. Ask the user to.`);
}

export async function listWorktrees(call: Call<ChangeParts>, input: ToolInput<"list_worktrees">): Promise<object> {
  const all = await projectWorktrees(call);
  const shown = all.filter(({ hidden }) => input.include_hidden || !hidden);
  return { worktrees: shown.map((worktree) => viewWorktree(call, worktree, all)) };
}

export async function listBranches({ parts, caller }: Call<ChangeParts>): Promise<object> {
  const branches = await (await parts.repositories.of(requireProject(parts, caller.project))).branches();
  return {
    branches: branches.map(({ name, remote, checkedOutIn, unavailable }) => ({
      name,
      remote,
      checked_out_in: checkedOutIn,
      unavailable,
    })),
  };
}

export async function createWorktree(call: Call<ChangeParts>, input: ToolInput<"create_worktree">): Promise<object> {
  const created = await operations.createWorktree(call.parts, call.caller.project, input);
  return { worktree: created.name, ...viewWorktree(call, created, [created]) };
}

export async function renameWorktree(call: Call<ChangeParts>, input: ToolInput<"rename_worktree">): Promise<object> {
  checkNotInDefault(call, "rename");
  const renamed = await operations.renameWorktree(call.parts, { ...input, project: call.caller.project });
  return { worktree: renamed.name, ...viewWorktree(call, renamed, [renamed]) };
}

export async function deleteWorktree(call: Call<ChangeParts>, input: ToolInput<"delete_worktree">): Promise<object> {
  const { parts, caller } = call;
  const { project } = caller;
  const { keep_branch: keepBranch = false, stop_sessions: stopSessions = false } = input;
  checkNotInDefault(call, "delete");
  const found = await findWorktree(parts, project, input.worktree);
  const request = { project, worktree: found.name, keepBranch, stopSessions };
  // Inspecting comes first for its refusal of `default`, within which every other worktree lies.
  await operations.inspectWorktree(parts, project, found.name);
  if (isWithin(found.path, caller.folder)) {
    throw new Refusal("refused", "A session does not delete the worktree that it is in.");
  }
  const { inspection, running } = await operations.checkDeletion(parts, request);
  const branch = found.branch ? `, ${keepBranch ? "keeping" : "with"} its branch ${found.branch}` : "";
  const details = paragraphs(
    running.length > 0 && `This stops: ${running.map(nameOf).join(", ")}.`,
    describeInspection(inspection),
  );
  const question = { power: "steer", title: `Delete the worktree ${found.name}${branch}`, details } as const;
  const { worktree } = await confirmIn(call, question, found);
  // The user agreed to lose that branch and to stop those sessions, and no others.
  if (worktree.branch !== found.branch || operations.runningIn(parts, worktree).some((one) => !running.includes(one))) {
    throw new Refusal("conflict", "The worktree's branch or sessions changed while the user was asked. Ask again.");
  }
  const { id, deletedBranch, saved } = await operations.deleteWorktree(parts, { ...request, worktree: worktree.name });
  return {
    deleted: worktree.name,
    deleted_branch: deletedBranch,
    saved_ref: saved?.ref ?? null,
    restore: saved?.restore ?? null,
    user_restores_all_with: id && `${parts.program} worktree restore ${id}`,
  };
}
