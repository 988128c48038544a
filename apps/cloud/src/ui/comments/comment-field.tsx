"use client";
/** The box that a comment is typed in. An @ offers the members, and a line below says whom the text mentions. */
import { findMentions, handleFor, type Mentionable, suggestMentions } from "@handback/protocol/tasks/mentions";
import { clsx } from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useUserId } from "../browser/account.tsx";
import type { DraftField } from "../browser/use-draft.ts";
import { CONTROL } from "../kit/fields.tsx";
import { LeftDrafts } from "../kit/left-drafts.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

const MOST_OFFERED = 5;
const NAMES = new Intl.ListFormat("en-GB");

interface CommentFieldProps extends DraftField<string> {
  label: string;
  members: readonly Mentionable[];
  busy: boolean;
  focus?: boolean;
}

export function CommentField({ label, members, busy, focus, value, onChange, left }: CommentFieldProps): ReactNode {
  const id = useId();
  const ownId = useUserId();
  const box = useRef<HTMLTextAreaElement>(null);
  // Null while no chooser is wanted.
  const [caret, setCaret] = useState<number | null>(null);
  const [active, setActive] = useState(0);
  const isOther = ({ userId }: Mentionable): boolean => userId !== ownId;
  const typing = suggestMentions(value.slice(0, caret ?? 0), members.filter(isOther));
  const offered = typing.members.slice(0, MOST_OFFERED);
  const chosen = offered[active];
  const mentioned = findMentions(value, members).filter(isOther);

  useEffect(() => {
    if (!focus) return;
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, [focus]);

  function choose(member: Mentionable): void {
    const head = `${value.slice(0, typing.start)}@${handleFor(member, members)} `;
    flushSync(() => {
      onChange(head + value.slice(caret ?? 0).replace(/^ /, ""));
      setCaret(null);
    });
    box.current?.setSelectionRange(head.length, head.length);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!chosen || event.nativeEvent.isComposing || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % offered.length);
    else if (event.key === "Enter" || event.key === "Tab") choose(chosen);
    else if (event.key === "Escape") setCaret(null);
    else return;
    event.preventDefault();
  }

  return (
    <div className="space-y-1.5">
      <LeftDrafts left={left} />
      <div className="relative">
        <textarea
          ref={box}
          aria-label={label}
          aria-autocomplete="list"
          aria-controls={chosen && id}
          aria-activedescendant={chosen && id + chosen.userId}
          placeholder={members.length > 1 ? "Write in Markdown. Type @ to mention someone." : "Write in Markdown."}
          value={value}
          readOnly={busy}
          onChange={({ target }) => {
            onChange(target.value);
            setCaret(target.selectionStart);
            setActive(0);
          }}
          onSelect={({ currentTarget }) => setCaret((at) => (at === null ? null : currentTarget.selectionStart))}
          onBlur={() => setCaret(null)}
          onKeyDown={onKeyDown}
          className={clsx(CONTROL, "field-sizing-content max-h-[60vh] min-h-20 scroll-my-32 py-2")}
        />
        {/* It opens upwards, where a phone's keyboard does not cover it. */}
        {chosen && (
          <div
            id={id}
            role="listbox"
            aria-label="Mention"
            className="card absolute bottom-full z-10 mb-1 w-80 max-w-full p-1 shadow-lg"
          >
            {offered.map((member) => (
              <button
                key={member.userId}
                id={id + member.userId}
                type="button"
                role="option"
                tabIndex={-1}
                aria-selected={member === chosen}
                onMouseDown={(event) => event.preventDefault()}
                onClick={() => choose(member)}
                className="flex h-10 w-full items-center gap-2 rounded-md px-2 text-left hover:bg-hover aria-selected:bg-hover md:h-8"
              >
                <span className="truncate font-medium">{revealHidden(member.name)}</span>
                <span className="truncate text-muted text-xs">{member.email}</span>
              </button>
            ))}
          </div>
        )}
      </div>
      {mentioned.length > 0 && (
        <p className="text-muted text-xs">Mentions {revealHidden(NAMES.format(mentioned.map(({ name }) => name)))}.</p>
      )}
    </div>
  );
}
