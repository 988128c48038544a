// Checks a page's layout at a desk's and a phone's width. With SCREENSHOTS=FOLDER it also saves pictures, light and dark.
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";

export const PHONE = { width: 390, height: 844 };
export const DESK = { width: 1440, height: 900 };

export async function look(page: Page, name: string) {
  const isPhone = page.viewportSize()?.width === PHONE.width;
  for (const size of isPhone ? [DESK, PHONE] : [PHONE, DESK]) {
    await page.setViewportSize(size);
    const width = () => page.evaluate("document.documentElement.scrollWidth");
    await expect.poll(width, `${name} scrolls sideways`).toBeLessThanOrEqual(size.width);
    if (!process.env.SCREENSHOTS) continue;
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      const path = join(process.env.SCREENSHOTS, `${name}-${size.width}-${colorScheme}.png`);
      await page.screenshot({ path, animations: "disabled", caret: "initial" });
    }
  }
}
