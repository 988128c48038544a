// The JavaScript that a browser with an empty cache fetches for the Inbox.
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { findChromium } from "../../../infra/test-programs.mjs";
import { signInBrowser } from "../../support/sign-in.ts";
import type { Measure } from "../measure.ts";

export const inbox: Measure = async (bench) => {
  const { system, account } = await bench.handback();
  const browser = await chromium.launch({ executablePath: findChromium(), handleSIGINT: false });
  bench.closers.add(() => browser.close());
  const context = await browser.newContext();
  await signInBrowser(context, system, account);
  const page = await context.newPage();
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => {
    if (response.request().resourceType() === "script") scripts.push(response.body());
  });
  await page.goto(system.url, { waitUntil: "networkidle" });
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  return [
    {
      name: "The Inbox's JavaScript, gzipped",
      unit: "KB",
      handback: bytes / 1000,
      target: { of: "value", atMost: 200 },
    },
  ];
};
