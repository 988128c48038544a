// Has axe check a page in light and dark, at a desk's and a phone's width, without loading it again.
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { DESK, PHONE } from "./look.ts";

/** The scheme changes only colours, so the rules that are about something else run once for each width. */
const LOOKS = [
  { size: PHONE, colorScheme: "light" },
  { size: PHONE, colorScheme: "dark", only: ["color-contrast", "link-in-text-block"] },
  { size: DESK, colorScheme: "dark", only: ["color-contrast", "link-in-text-block"] },
  { size: DESK, colorScheme: "light" },
] as const;

function finishTransitions() {
  for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
}

export async function expectAccessible(page: Page, name: string) {
  // Next leaves a page without a title for a moment as it swaps the head, so this waits, where axe would look once.
  await expect(page, name).toHaveTitle(/Handback$/);
  const before = page.viewportSize();
  for (const { size, colorScheme, only } of LOOKS) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.evaluate(finishTransitions);
    // Sending axe to the page takes longer than running it.
    const axeSource = (await page.evaluate("'axe' in window")) ? ";" : undefined;
    const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ["violations"] });
    const { violations } = await (only ? axe.withRules([...only]) : axe.disableRules("document-title")).analyze();
    const found = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, any }) => `${id}: ${html} ${any[0]?.message ?? ""}`));
    expect.soft(found, `${name}, ${colorScheme}, at ${size.width}`).toEqual([]);
  }
  await page.setViewportSize(before);
}
