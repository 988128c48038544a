/** Finds the rows of the list or the board, and keeps the focus on one while they move. */
import { useLayoutEffect, useRef } from "react";
import { focusRow } from "../palette/rows.ts";

export function partOfRow(key: string, selector = "[data-row]"): HTMLElement | null {
  return document.querySelector(`[data-task="${key}"] ${selector}`);
}

export function focusedKey(): string | undefined {
  return document.activeElement?.closest<HTMLElement>("[data-task]")?.dataset.task;
}

/** In the order of the page. */
export function shownKeys(): string[] {
  return [...document.querySelectorAll<HTMLElement>("[data-task]")].flatMap(({ dataset }) => dataset.task ?? []);
}

function linksIn(within: ParentNode): HTMLElement[] {
  return [...within.querySelectorAll<HTMLElement>("[data-row]")];
}

/** To the first row of the next or previous group that has one. */
export function stepGroup(step: 1 | -1): void {
  const groups = [...document.querySelectorAll("[data-status]:has([data-row])")];
  const index = groups.findIndex((group) => group.contains(document.activeElement));
  const next = groups[index < 0 ? 0 : index + step];
  focusRow(next && linksIn(next)[0]);
}

interface RowFocus {
  handlers: { onFocus(): void; onBlur(): void };
  /** Gives that task the focus if the next render leaves it nowhere, as when a menu closes. */
  hold(key: string): void;
  /** After the next render, puts the focus on that task and shows it. */
  follow(key: string): void;
}

/** A row that changes group is made anew, which drops the focus. It goes back to that task, or to the row in its place. */
export function useRowFocus(): RowFocus {
  const held = useRef<{ key: string; index: number } | null>(null);
  const followed = useRef<string | null>(null);

  useLayoutEffect(() => {
    const wanted = followed.current && partOfRow(followed.current);
    if (wanted) focusRow(wanted);
    followed.current = null;
    if (!held.current || document.activeElement !== document.body) return;
    const links = linksIn(document);
    (partOfRow(held.current.key) ?? links[held.current.index] ?? links.at(-1))?.focus({ preventScroll: true });
  });

  function hold(key: string | undefined): void {
    held.current = key ? { key, index: linksIn(document).indexOf(partOfRow(key) ?? document.body) } : null;
  }

  return {
    hold,
    follow(key): void {
      followed.current = key;
    },
    handlers: { onFocus: () => hold(focusedKey()), onBlur: () => hold(undefined) },
  };
}
