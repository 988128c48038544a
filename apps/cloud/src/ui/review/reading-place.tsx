"use client";
/**
 * Where in a diff the person is reading: just under its sticky bar. A browser's own scroll anchoring does not keep that
 * place, since a placeholder that it holds on to is replaced, and an edit gives the same row another line.
 */
import { Component, type ReactNode } from "react";

/** A file's top lands on a fraction of a pixel. */
const SLACK = 2;
/** One line, such as a lone bracket, is too common to be found again. */
const ROWS_COMPARED = 3;

interface Place {
  card: Element;
  cardTop: number;
  row?: { text: string; top: number };
}

const topOf = (element: Element): number => element.getBoundingClientRect().top;
const readingLine = (card: Element): number => Number.parseFloat(getComputedStyle(card).scrollMarginTop);
const rowsOf = (card: Element): Element[] => [...card.querySelectorAll(".diff-line")];

function textAt(rows: Element[], index: number): string {
  const compared = rows.slice(index, index + ROWS_COMPARED);
  return compared.map((row) => row.lastElementChild?.textContent).join("\n");
}

/** Lengthens the diff if the page would otherwise end too soon. */
function moveTo(element: Element, top: number): void {
  const distance = topOf(element) - top;
  if (Math.abs(distance) < 1) return;
  const list = element.closest<HTMLElement>("[data-files]");
  const lacking = distance - (document.documentElement.scrollHeight - innerHeight - scrollY);
  if (list && lacking > 0) {
    list.style.paddingBottom = `${Number.parseFloat(getComputedStyle(list).paddingBottom) + Math.ceil(lacking)}px`;
  }
  scrollBy(0, distance);
}

/** Puts the start of a file under the bar, and the focus on its name. */
export function landOn(card: Element): void {
  moveTo(card, readingLine(card));
  card.querySelector("button")?.focus({ preventScroll: true });
}

function findPlace(): Place | null {
  const cards = [...document.querySelectorAll("[data-file]")];
  const line = cards[0] ? readingLine(cards[0]) + SLACK : 0;
  const isBelow = (element: Element): boolean => element.getBoundingClientRect().bottom > line;
  const card = cards.find(isBelow);
  if (!card || (card === cards[0] && topOf(card) > line)) return null;
  const cardTop = topOf(card);
  const rows = cardTop < line - 2 * SLACK ? rowsOf(card) : [];
  const index = rows.findIndex(isBelow);
  const row = rows[index];
  return { card, cardTop, row: row && { text: textAt(rows, index), top: topOf(row) } };
}

function returnTo({ card, cardTop, row }: Place): void {
  if (!card.isConnected) return;
  moveTo(card, cardTop);
  if (!row) return;
  const rows = rowsOf(card);
  const away = (element: Element): number => Math.abs(topOf(element) - row.top);
  const [nearest] = rows.filter((_, index) => textAt(rows, index) === row.text).sort((a, b) => away(a) - away(b));
  if (nearest) moveTo(nearest, row.top);
}

/** Keeps the place through the render in which `through` changes. Only a class is called just before the page changes. */
export class KeepPlace extends Component<{ through: unknown }> {
  override getSnapshotBeforeUpdate(previous: { through: unknown }): Place | null {
    return previous.through === this.props.through ? null : findPlace();
  }

  override componentDidUpdate(_props: unknown, _state: unknown, place: Place | null): void {
    if (place) returnTo(place);
  }

  override render(): ReactNode {
    return null;
  }
}
