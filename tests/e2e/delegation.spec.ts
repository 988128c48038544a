// The real Claude Code puts the real Codex to work, while two browsers look on.
import { EventEmitter, once } from "node:events";
import { expect } from "@playwright/test";
import { DELEGATION, delegationScript } from "../support/delegation-script.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { button, goTo, signIn } from "./support/steps.ts";
import { dialog, reachProject, startSession, worktree } from "./support/worktree-steps.ts";

test("an agent's wish to stop another shows in two browsers, and the first answer closes both", async ({
  page,
  joinServer,
  openBrowser,
}) => {
  const world = await joinServer({ agents: ["claude", "codex"] });
  await world.system.handback(["config", "set", "agents.codex.args", DELEGATION.codexArguments]);
  const steps = new EventEmitter();
  const [followedUp, watched] = [once(steps, "followedUp"), once(steps, "watched")];
  const finished = world.model
    .script(
      delegationScript(() => {
        steps.emit("followedUp");
        return watched;
      }),
    )
    .finished(2);
  await reachProject(page, world);
  const other = await openBrowser();
  await other.goto(page.url());
  await signIn(other);
  await startSession(page, { run: "Claude Code", label: "Lead", prompt: DELEGATION.prompt });
  await Promise.race([followedUp, finished]);
  const helper = worktree(other, DELEGATION.worktree).getByRole("link");
  await expect(helper).toContainText(`${DELEGATION.label}Codex · Running`);
  await look(other, "worktrees-delegation");
  steps.emit("watched");

  for (const browser of [page, other]) await expect(dialog(browser)).toContainText(/Stop .*Codex.*Asked byClaude Code/);
  await look(page, "confirm");
  await button(other, "Allow").click();
  for (const browser of [page, other]) await expect(dialog(browser)).toBeHidden();
  await finished;
  await expect(helper).toContainText("Stopped");
  await look(page, "session-lead");
  await goTo(page, "Sessions");
  await look(page, "sessions-no-task");
});
