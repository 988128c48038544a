/** What each project's worktrees would lack, as last found, for the Start dialog. Asking for it brings about another look. */
import { LIMITS } from "@handback/protocol/limits";
import { type Shortcoming, shortcoming } from "@handback/protocol/link/description";
import type { Environment } from "../agents/adapter.ts";
import type { ProjectFolder } from "../store/project-folders.ts";
import { findShortcomings } from "../worktrees/shortcomings.ts";

/** A look runs git several times, and every commit in any worktree asks for one. */
const LOOK_AGAIN_MILLISECONDS = 30_000;

export class ShortcomingCache {
  /** The login shell's, once that is known. */
  environment: Environment | undefined;
  private readonly found = new Map<string, Shortcoming[]>();
  private readonly awaited = new Set<string>();

  /** `askAgain` is called after a look that found something, or that found it mended. */
  constructor(private readonly askAgain: () => void) {}

  of(project: ProjectFolder): Shortcoming[] | undefined {
    const key = `${project.isolate} ${project.folder}`;
    const known = this.found.get(key);
    if (this.environment && !this.awaited.has(key)) {
      this.awaited.add(key);
      setTimeout(() => void this.look(key, project), known ? LOOK_AGAIN_MILLISECONDS : 0).unref();
    }
    return known?.length ? known : undefined;
  }

  private async look(key: string, project: ProjectFolder): Promise<void> {
    // A start says why git does not work in a folder.
    const all = await findShortcomings(project, this.environment ?? {}).catch(() => []);
    const found = all.filter((each) => shortcoming.safeParse(each).success).slice(0, LIMITS.list);
    const earlier = this.found.get(key) ?? [];
    this.found.set(key, found);
    this.awaited.delete(key);
    // A mend such as `direnv allow` changes nothing that is watched, so the looks go on while something is missing.
    if (found.length > 0 || earlier.length > 0) this.askAgain();
  }
}
