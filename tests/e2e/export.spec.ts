// A workspace is downloaded from Settings, and uploaded as a new one.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { packArchive, unpackArchive } from "../support/archives.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { connectHostedAgent } from "./support/server-actions.ts";
import { alert, button, field, region, workspaceOf } from "./support/steps.ts";

test("a workspace is exported and imported", async ({ page, joinServer, expectedErrors }) => {
  const { arrive, system } = await joinServer({ claudeCode: { claude: { script: "#!/bin/sh\n" } } });
  await arrive(page);
  const settings = `${system.url}/w/${workspaceOf(page)}/settings`;
  const agent = await connectHostedAgent(page);
  await agent.call("create_project", { name: "Shop", key: "SHOP" });
  await agent.call("create_task", { project: "SHOP", title: "Translate the checkout" });
  await agent.call("finish_task", { task: "SHOP-1", summary: "It reads well." });

  await page.goto(`${settings}/workspace`);
  await look(page, "export");
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export workspace" }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toMatch(/^handback-personal-[\d-]+\.tgz$/);

  await page.goto(`${settings}/new-workspace`);
  await field(page, "Call it").fill("Moved");
  expectedErrors.push(/status of 400/);
  await page
    .getByLabel("Exported file")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
  await button(page, "Import workspace").click();
  await expect(alert(page)).toContainText("is not a workspace that Handback exported");
  await look(page, "import");
  const files = await unpackArchive(readFileSync(await download.path()));
  const tasks = String(files["tasks/000001.jsonl"]).replace(
    '"assignee_email":null',
    '"assignee_email":"ada@example.com"',
  );
  const buffer = await packArchive({ ...files, "tasks/000001.jsonl": tasks });
  await page.getByLabel("Exported file").setInputFiles({ name: "moved.tgz", mimeType: "application/gzip", buffer });
  await button(page, "Import workspace").click();
  await expect(button(page, "Workspace: Moved")).toBeVisible();
  await expect(region(page, "Assignees who have not joined")).toContainText("ada@example.com1 task");
  await look(page, "imported-assignees");
  await page.goto(`${system.url}/w/${workspaceOf(page)}/tasks/SHOP-1`);
  await expect(page.getByText("It reads well.").first()).toBeVisible();
  await expect(page.getByText(/Last edited by .* \(imported\)/)).toBeVisible();
  await expect(button(page, "Assignee: ada@example.com (not a member yet)")).toBeVisible();
  await look(page, "imported-task");
});
