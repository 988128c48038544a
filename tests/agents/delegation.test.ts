// The real Claude Code puts the real Codex to work, through a real relay.
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openWorkbench } from "../relay/workbench.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startTestCloud } from "../support/cloud.ts";
import { DELEGATION, delegationScript } from "../support/delegation-script.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { openPage } from "../support/wire.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("Claude Code starts Codex in a new worktree, reads it, follows up and asks to stop it", {
  timeout: 180_000,
}, async () => {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { folder } = makeRepository();
  const { environment } = makeAgentHome({ modelUrl: model.url, agents: ["claude", "codex"], trustedFolders: [folder] });
  const { json, set, user } = await openWorkbench(cloud, { environment, folder });
  await set("agents.codex.args", DELEGATION.codexArguments);
  const page = await openPage(cloud, user);
  onTestFinished(() => page.socket.close());
  let onStop = () => {};
  const stopping = new Promise<void>((resolve) => {
    onStop = resolve;
  });
  const finished = model.script(delegationScript(async () => onStop())).finished(2);

  const { session, note } = await json("new", "--prompt", DELEGATION.prompt);
  expect(note).toBeUndefined();
  await Promise.race([stopping, finished]);
  await expect.poll(() => json("requests")).toHaveLength(1);
  const [request] = await json("requests");
  expect(request).toMatchObject({ askedBy: `Claude Code ${session} in DEV`, action: { power: "stop" } });
  await json("allow", request.id);
  await finished;
  expect(await json("sessions")).toMatchObject([
    { agent: "codex", title: DELEGATION.label, worktree: DELEGATION.worktree, state: "stopped", live: false },
    { session, agent: "claude", worktree: "default", state: "running", live: true },
  ]);
});
