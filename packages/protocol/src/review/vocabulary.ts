/** Where a session's work stands, as its computer last saw. Free of zod, so that pages can import it cheaply. */

/** `conflicting` work is neither merged nor pushed either. Work has no state if it is unknown, or nothing changed. */
export const WORK_STATES = ["unmerged", "conflicting", "pushed", "merged"] as const;
export type WorkState = (typeof WORK_STATES)[number];

/** A `replaceable` worktree is gone, but a launch would make another from its task's branch. */
export const WORKTREE_STATES = ["present", "replaceable", "gone"] as const;
export type WorktreeState = (typeof WORKTREE_STATES)[number];
