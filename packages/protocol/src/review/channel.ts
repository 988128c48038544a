/**
 * The payloads of a diff's channel. The viewer asks one question at a time, as JSON. The answer is JSON too, cut into
 * chunks whose first byte says whether another follows. The viewer asks for each, so nothing piles up on the way.
 * Opening the channel counts as asking for the overview. Only `EDITED` comes unasked, once at most for each overview.
 */
import type { ChangeSummary, FileCount, Remote, ShownWork } from "./changes.ts";
import type { FollowedPlace, LinePlace } from "./places.ts";

export const CHUNK_BYTES = 128 * 1024;
/** A payload of this one byte tells a viewer who follows the work that the last overview may be out of date. */
export const EDITED = 2;

/** One version of a file. For a submodule, `id` is its commit. */
export interface FileVersion {
  id: string;
  kind: "file" | "executable" | "symlink" | "submodule";
  bytes: number;
}

export interface ChangedFile extends FileCount {
  oldPath: string;
  before: FileVersion | null;
  after: FileVersion | null;
  /** A program wrote it, going by its name or by the attributes from before the work. */
  generated?: "lock file" | "generated";
}

export interface ListedCommit {
  id: string;
  subject: string;
  author: string;
}

/** Why a merge would be refused just now. */
export interface MergeObstacle {
  reason: string;
  conflicts: string[];
}

export interface BaseRoute {
  remote: Remote;
  /** Commits from before the work that the remote is not known to have. A push sends them too. */
  earlierCommits: number;
}

export interface PushRoute extends BaseRoute {
  branch: string;
  hasGh: boolean;
  /** If `remote` is a fork: the repository that a pull request is for. */
  upstream?: Remote | undefined;
  /** The remote's branch as last seen, if the work no longer builds on it, and its commits that have no like in the work. */
  diverged?: { commit: string; lost: string[] } | undefined;
}

export interface Overview {
  shown: ShownWork;
  /** The session worked in the target's own folder, so there is nothing to merge. */
  isInPlace: boolean;
  /** The task's base. Without one, the branch that is checked out in the project's folder, or the task's. */
  target: string | null;
  branch: string | null;
  /** Its name, if it is one of the project's worktrees. */
  worktree: string | null;
  commits: number;
  /** How many commits of the target the session's branch lacks. */
  behind: number;
  hasUncommitted: boolean;
  totals: ChangeSummary["totals"];
  /** The session's own work. */
  files: ChangedFile[];
  /** Everything that Merge would bring, if that is more than the session's own work. */
  whole: Pick<Overview, "totals" | "files"> | null;
  /**
   * What has changed in the session's own work since it was last reviewed and sent back. The `conflicts` are the files in
   * which the reviewed work does not fit its new base, and which are compared with that base instead.
   */
  sinceReview: (Pick<Overview, "totals" | "files"> & { conflicts: string[] }) | null;
  /** Where the diff differs from what `git add` would store. */
  caveats: string[];
  /** How the commits that a merge or a push would make differ from the user's own. */
  commitCaveats: string[];
  /** What else Merge would bring, and conflict markers. */
  mergeWarnings: string[];
  mergeObstacle: MergeObstacle | null;
  /** The files that the base would have. Null if there is an obstacle. */
  mergedTree: string | null;
  /** Or why there is none. */
  pushRoute: PushRoute | string;
  /** Where the target would be pushed after a merge. */
  baseRoute: BaseRoute | null;
}

export interface Answers {
  overview: Overview;
  /** The hunks of a unified diff. Null if it is too large. */
  patch: string | null;
  /** The whole new file, which has the lines between the hunks. */
  text: string;
  /** One side's bytes, in base64. */
  image: string;
  /** The latest of the session's own, oldest first. */
  commits: ListedCommit[];
  follow: null;
  /** Where each is now. Null for one that cannot be followed. */
  places: (FollowedPlace | null)[];
}

export type Question =
  | { type: "overview" | "commits" | "follow" }
  | { type: "patch" | "text"; key: string }
  | { type: "places"; places: LinePlace[] }
  | { type: "image"; key: string; side: "before" | "after" };
export type Answer<Value = Answers[keyof Answers]> = { value: Value } | { problem: string };

/** The files of each of its lists, the session's own work first. */
export function filesOf({ files, sinceReview, whole }: Overview): ChangedFile[] {
  return [...files, ...(sinceReview?.files ?? []), ...(whole?.files ?? [])];
}

/** Names a patch by its content, so it stays good when the diff is read again. */
export function patchKey({ before, after }: ChangedFile): string {
  return `${before?.id ?? ""}..${after?.id ?? ""}`;
}

export function encodeQuestion(question: Question | { type: "more" }): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(question));
}

export function encodeAnswer(answer: Answer): Uint8Array[] {
  const bytes = new TextEncoder().encode(JSON.stringify(answer));
  return Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, index) => {
    const end = (index + 1) * CHUNK_BYTES;
    const part = bytes.subarray(end - CHUNK_BYTES, end);
    const chunk = new Uint8Array(1 + part.length);
    chunk[0] = end < bytes.length ? 1 : 0;
    chunk.set(part, 1);
    return chunk;
  });
}

/** `exchange` sends a payload and gives the next one that arrives. */
export async function ask<Asked extends Question>(
  exchange: (payload: Uint8Array) => Promise<Uint8Array>,
  question: Asked,
): Promise<Answer<Answers[Asked["type"]]>> {
  const decoder = new TextDecoder();
  let chunk = await exchange(encodeQuestion(question));
  let json = decoder.decode(chunk.subarray(1), { stream: true });
  while (chunk[0] === 1) {
    chunk = await exchange(encodeQuestion({ type: "more" }));
    json += decoder.decode(chunk.subarray(1), { stream: true });
  }
  return JSON.parse(json);
}
