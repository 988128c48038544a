"use client";
/** Type a title, press Enter, and type the next. */
import { LIMITS } from "@handback/protocol/limits";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { clsx } from "clsx";
import { FileUp, Plus } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useRef } from "react";
import type { PlanFilter } from "../../core/tasks/select-tasks.ts";
import { useDraft } from "../browser/use-draft.ts";
import { useHydrated } from "../browser/use-hydrated.ts";
import { importOffer, OFFER_PASTED_LINES } from "../imports/offer.ts";
import { Button } from "../kit/button.tsx";
import { LeftDrafts } from "../kit/left-drafts.tsx";
import { Link } from "../kit/link.tsx";
import { Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { usePageKeys } from "../palette/keys.ts";
import { pathsIn } from "../paths.ts";
import { addressWith } from "../queue/queue-address.ts";
import { useAdditions } from "./use-additions.ts";

interface QuickAddProps {
  workspaceId: string;
  project: string;
  /** What the page is narrowed to. */
  filter: PlanFilter;
}

export function QuickAdd({ workspaceId, project, filter }: QuickAddProps): ReactNode {
  const isHydrated = useHydrated();
  const field = useRef<HTMLInputElement>(null);
  /** The address can be behind when tasks are added in quick succession. */
  const kept = useRef<{ view: string; keys: string[] }>(null);
  const draft = useDraft(`quick-add:${workspaceId}:${project}`, { title: "" });
  const router = useRouter();
  const path = usePathname();
  const { waiting, added, error, add, remove, send } = useAdditions(workspaceId, project, keepInView);
  const { value, onChange, left } = draft.bind("title");
  const [first] = waiting;
  usePageKeys({ c: () => field.current?.focus() });

  /** A task gets the values that the page is narrowed to, but a search or a closed status would still hide it. */
  function keepInView(key: string): void {
    if (location.pathname !== path || !Object.values(filter).some(Boolean)) return;
    const view = JSON.stringify(filter);
    const inAddress = new URLSearchParams(location.search).get("added")?.split(",") ?? [];
    const earlier = kept.current?.view === view ? kept.current.keys : [];
    const keys = [...new Set([...inAddress, ...earlier, key])].slice(-LIMITS.list);
    kept.current = { view, keys };
    // After `history.replaceState`, Next can take the next answer for a wrong page's, and load the whole page again.
    router.replace(addressWith({ added: keys.join(",") }), { scroll: false });
  }

  function submit(): void {
    if (!value.trim()) return;
    const { priority, agent, assignee, label } = filter;
    add({
      title: value,
      status: OPEN_STATUSES.find((open) => open === filter.status),
      priority,
      done_by: agent,
      assignee,
      labels: label ? [label] : undefined,
    });
    draft.reset();
  }

  function takeBack({ id, title }: { id: string; title: string }): void {
    onChange(`${title} ${value}`.trim());
    remove(id);
    send();
    field.current?.focus();
  }

  return (
    <div className="border-b">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
        className="-outline-offset-1 flex items-center gap-2.5 px-4 text-muted outline-accent has-[input:focus-visible]:outline md:pr-5 md:pl-8"
      >
        {first && !error ? <Spinner /> : <Plus />}
        <input
          ref={field}
          aria-label="Add a task"
          placeholder="Add a task or a list"
          autoComplete="off"
          enterKeyHint="send"
          {...OFFER_PASTED_LINES}
          disabled={!isHydrated}
          value={value}
          onChange={(event) => onChange(event.target.value)}
          onKeyDown={({ key, nativeEvent }) => key === "Escape" && !nativeEvent.isComposing && field.current?.blur()}
          className="h-12 min-w-0 flex-1 scroll-mt-28 text-ink text-lg outline-none placeholder:text-muted md:h-10 md:text-sm"
        />
        <span aria-live="polite" className={clsx("shrink-0 text-xs", value && "max-md:sr-only")}>
          {first && !error && `Adding ${waiting.length}…`}
          {!first && added && (
            <Link href={pathsIn(workspaceId).task(added)} className="link">
              Added {added}
            </Link>
          )}
        </span>
        <Button variant="quiet" icon={<FileUp />} className="-mr-2 md:h-7!" onClick={() => importOffer.set({})}>
          <span className="max-md:sr-only">Import</span>
        </Button>
      </form>
      <div className="space-y-2 px-4 py-3 empty:hidden md:px-5">
        <LeftDrafts left={left} onRestore={() => field.current?.focus()} />
      </div>
      {first && error && (
        <div className="px-4 py-3 md:px-5">
          <Notice tone="bad" title="Not added yet">
            <p>{error}</p>
            <ul className="list-disc pl-4">
              {waiting.map(({ id, title }) => (
                <li key={id}>{title}</li>
              ))}
            </ul>
            <div className="flex gap-2">
              <Button onClick={send}>Try again</Button>
              <Button onClick={() => takeBack(first)}>{waiting.length > 1 ? "Change the first" : "Change it"}</Button>
            </div>
          </Notice>
        </div>
      )}
    </div>
  );
}
