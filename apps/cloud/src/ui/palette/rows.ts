/** Moves the focus along a page's rows. A row is a list item, and its link takes the focus. */

const ROW_LINKS = "main [data-row], main li > a";

export function focusRow(link: HTMLElement | null | undefined): void {
  link?.focus({ preventScroll: true });
  link?.closest("li")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function rowLinks(): HTMLElement[] {
  const all = [...document.querySelectorAll<HTMLElement>(ROW_LINKS)];
  return all.filter((link) => link.offsetParent && !link.closest("aside, .prose, details:not([open])"));
}

/** Of the innermost row around the element, or -1. */
export function indexOfRow(links: HTMLElement[], element: Element | null): number {
  return links.findLastIndex((link) => link.closest("li")?.contains(element));
}

export function stepRow(step: 1 | -1): boolean {
  const links = rowLinks();
  const index = indexOfRow(links, document.activeElement);
  focusRow(index < 0 ? links.find((link) => link.getBoundingClientRect().top > 0) : links[index + step]);
  return links.length > 0;
}
