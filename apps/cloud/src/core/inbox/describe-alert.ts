/** What a mention or an assignment says and leads to, in the Inbox and in a notification alike. */
import { count } from "@handback/protocol/wording";
import { commentPath, projectPath, taskPath } from "../links.ts";
import type { AlertItem } from "./items.ts";

export interface AlertWords {
  /** Who did what. It quotes no comment. */
  deed: string;
  /** The task's title, or the keys of several. */
  what: string;
  path: string;
}

export function describeAlert(item: AlertItem, workspaceId: string): AlertWords {
  const { by, about, amount, otherKeys, comment } = item;
  const { key, title: what } = about;
  if (comment) return { deed: `${by} mentioned you on ${key}`, what, path: commentPath(workspaceId, key, comment.id) };
  if (amount === 1) return { deed: `${by} assigned ${key} to you`, what, path: taskPath(workspaceId, key) };
  const keys = [key, ...otherKeys];
  return {
    deed: `${by} assigned ${count(amount, "task")} to you`,
    what: keys.join(", ") + (amount > keys.length ? ` and ${amount - keys.length} more` : ""),
    path: `${projectPath(workspaceId, about.project)}?assignee=${item.userId}`,
  };
}
