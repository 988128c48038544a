/** Searches as the query changes. */
import { useEffect, useState } from "react";
import { workspacePath } from "../../core/links.ts";
import type { FoundTask } from "../../core/tasks/search-tasks.ts";
import { unwrap } from "../browser/result.ts";
import { explain } from "../browser/use-attempt.ts";
import { withQuery } from "../kit/query.ts";

/** Shorter than the pause between two words, longer than that between two letters. */
export const TYPING_PAUSE_MILLISECONDS = 120;

interface Found {
  tasks: FoundTask[];
  error: string | null;
  /** The tasks are those of an earlier query. */
  isLoading: boolean;
}

/** With a `project` it serves a picker, which offers no canceled task. */
export function useFoundTasks(workspaceId: string, query: string, project?: string): Found {
  const [found, setFound] = useState<Omit<Found, "isLoading"> & { query?: string }>({ tasks: [], error: null });
  useEffect(() => {
    const search = new AbortController();
    const timer = setTimeout(async () => {
      try {
        const address = withQuery(`${workspacePath(workspaceId)}/search`, {
          query,
          project,
          without: project && "canceled",
        });
        const response = await fetch(address, { signal: search.signal });
        setFound({ query, tasks: await unwrap<FoundTask[]>(response.json()), error: null });
      } catch (problem) {
        if (!search.signal.aborted) setFound({ query, tasks: [], error: explain(problem) });
      }
    }, TYPING_PAUSE_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      search.abort();
    };
  }, [workspaceId, query, project]);
  return { tasks: found.tasks, error: found.error, isLoading: found.query !== query };
}
