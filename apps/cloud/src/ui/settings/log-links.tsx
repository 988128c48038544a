/** The way to a log's older events, and back to its newest. */
import type { ReactNode } from "react";
import type { LogPage, LogPosition } from "../../core/log-pages.ts";
import { ButtonLink } from "../kit/link.tsx";

type LogLinksProps = LogPage<{ id: string }> & LogPosition & { path: string };

export function LogLinks({ path, before, events, hasMore }: LogLinksProps): ReactNode {
  return (
    <div className="flex gap-2 empty:hidden">
      {before && <ButtonLink href={path}>Newest</ButtonLink>}
      {hasMore && <ButtonLink href={`${path}?before=${events.at(-1)?.id}`}>Older</ButtonLink>}
    </div>
  );
}
