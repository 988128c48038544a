/** Brings a reloaded page back to where it was scrolled, which the browser cannot do for one that came with a pass. */
import { LEFT_AT } from "../../core/accounts/origin-secret.ts";

export function keepScroll(): void {
  const [address, top] = JSON.parse(sessionStorage.getItem(LEFT_AT) ?? "[]");
  addEventListener("pagehide", () => sessionStorage.setItem(LEFT_AT, JSON.stringify([location.href, scrollY])));
  if (address !== location.href || !top) return;
  // A diff or a terminal comes later, so this follows the page's growth until it is there or the person takes over.
  const growth = new ResizeObserver(() => {
    scrollTo(0, top);
    if (scrollY >= Math.floor(top)) growth.disconnect();
  });
  growth.observe(document.body);
  for (const type of ["wheel", "pointerdown", "keydown", "popstate"])
    addEventListener(type, () => growth.disconnect(), { once: true });
}
