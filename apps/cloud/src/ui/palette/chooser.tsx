"use client";
/** A dialog with a field, and under it the choices that match. It is at the top, where a phone's keyboard leaves it room. */
import { Dialog } from "@base-ui/react/dialog";
import { Command as Cmdk } from "cmdk";
import { Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { FoundTask } from "../../core/tasks/search-tasks.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { IconButton } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { STATUS_ICONS } from "../tasks/task-marks.tsx";
import type { PaletteItem, Typed } from "./overlay.ts";

export interface ChoiceGroup {
  heading: string;
  choices: readonly PaletteItem[];
  /** They are for an earlier query, so Enter must not take one. */
  isStale?: boolean;
  /** They create something, so Enter takes one only after the person has moved to it. */
  isDeliberate?: boolean;
}

interface ChooserProps {
  label: string;
  placeholder: string;
  typed: Typed;
  onTyped(typed: Typed): void;
  groups: readonly ChoiceGroup[];
  isLoading: boolean;
  error: string | null;
  onClose(): void;
}

export function taskChoices(tasks: readonly FoundTask[], run: (key: string) => unknown): PaletteItem[] {
  return tasks.map(({ key, title, status }) => ({
    label: title,
    hint: key,
    icon: STATUS_ICONS[status],
    run: () => run(key),
  }));
}

function valueFor(heading: string, { hint, label }: PaletteItem): string {
  return JSON.stringify([heading, hint, label]);
}

export function Chooser({ label, placeholder, typed, onTyped, groups, onClose, ...search }: ChooserProps): ReactNode {
  const attempt = useAttempt();
  const [pointedAt, pointAt] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const filled = groups.filter(({ choices }) => choices.length > 0);
  // The list always highlights its first choice, so that choice has to be harmless.
  const retype = { label: "Change the search", icon: <Search />, run: () => input.current?.select() };
  if (filled[0]?.isDeliberate) {
    filled.unshift({ heading: search.error ? "The search failed" : "Nothing matches", choices: [retype] });
  }
  const first = filled.find(({ isStale }) => !isStale)?.choices[0];
  const values = filled.flatMap(({ heading, choices, isStale }) =>
    isStale ? [] : choices.map((choice) => valueFor(heading, choice)),
  );

  function choose(choice: PaletteItem): void {
    if (attempt.busy) return;
    if (choice === retype) {
      retype.run();
      return;
    }
    attempt.run(async () => {
      await choice.run();
      onClose();
    });
  }

  function keepEarlyEnter({ key, nativeEvent }: KeyboardEvent): void {
    const isEarly = !first && search.isLoading && typed.query.trim() !== "";
    if (key === "Enter" && isEarly && !nativeEvent.isComposing) onTyped({ query: typed.query, isEntered: true });
  }

  const takeFirst = useEffectEvent(() => {
    onTyped({ query: typed.query });
    if (first) choose(first);
  });
  const isDue = typed.isEntered && (first !== undefined || !search.isLoading);
  useEffect(() => {
    if (isDue) takeFirst();
  }, [isDue]);

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-50 bg-terminal/50" />
        <Dialog.Popup
          aria-label={label}
          initialFocus={() => document.querySelector<HTMLElement>("[cmdk-input]")}
          className="fixed inset-x-2 top-2 z-50 mx-auto max-w-xl overflow-hidden rounded-xl border bg-surface shadow-2xl outline-none md:top-[14vh]"
        >
          <Cmdk
            label={label}
            loop
            shouldFilter={false}
            vimBindings={false}
            value={values.includes(pointedAt) ? pointedAt : (values[0] ?? "")}
            onValueChange={pointAt}
          >
            <div className="flex items-center gap-2.5 border-b pr-2 pl-4 text-muted">
              {search.isLoading || attempt.busy ? <Spinner /> : <Search />}
              <Cmdk.Input
                ref={input}
                value={typed.query}
                onKeyDown={keepEarlyEnter}
                onValueChange={(query) => {
                  pointAt("");
                  onTyped({ query });
                }}
                placeholder={placeholder}
                className="h-12 min-w-0 flex-1 text-ink text-lg outline-none placeholder:text-muted md:text-base"
              />
              <IconButton label="Close" icon={<X />} tabIndex={-1} onClick={onClose} />
            </div>
            <div className="p-2 pb-0 empty:hidden">
              <ErrorNotice error={attempt.error ?? search.error} />
            </div>
            <Cmdk.List label="Choices" className="max-h-[min(24rem,52dvh)] scroll-py-8 overflow-y-auto p-1.5">
              {filled.map(({ heading, choices, isStale }) => (
                <Cmdk.Group
                  key={heading}
                  heading={<span className="block px-2.5 pt-2 pb-1 font-medium text-muted text-xs">{heading}</span>}
                  value={heading}
                >
                  {choices.map((choice) => (
                    <Cmdk.Item
                      key={valueFor(heading, choice)}
                      value={valueFor(heading, choice)}
                      disabled={isStale}
                      onSelect={() => choose(choice)}
                      className="flex h-11 cursor-pointer items-center gap-2.5 rounded-md px-2.5 data-[selected=true]:bg-hover md:h-8.5"
                    >
                      <span className="text-muted">{choice.icon}</span>
                      <span className="flex-1 truncate">{choice.label}</span>
                      <span className="shrink-0 text-muted text-xs tabular-nums">{choice.hint}</span>
                    </Cmdk.Item>
                  ))}
                </Cmdk.Group>
              ))}
            </Cmdk.List>
            {filled.length === 0 && (
              <p className="px-4 pt-3 pb-6 text-center text-muted">
                {search.isLoading ? "Searching…" : "Nothing matches. Try fewer words, or a task's key."}
              </p>
            )}
          </Cmdk>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
