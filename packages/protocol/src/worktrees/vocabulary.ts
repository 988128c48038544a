/** The values that describe a worktree. Free of zod, so that pages can import it cheaply. */

/** The project's own folder. */
export const DEFAULT_WORKTREE = "default";

export const HEALTHS = ["clean", "missing", "prunable"] as const;
export type Health = (typeof HEALTHS)[number];

export const CREATE_MODES = ["new", "existing_local", "track_remote"] as const;

/** The names of folders that package managers and builds fill, and can fill again. */
export const REBUILT_FOLDERS = [
  ...["node_modules", ".venv", "venv", ".tox", "vendor", "Pods", ".terraform", ".gradle"],
  ...["build", "_build", ".build", "dist", "target", ".next", ".nuxt", ".svelte-kit", ".turbo"],
];
