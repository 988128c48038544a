import { expect, onTestFinished, test, vi } from "vitest";
import { UntrustedFolders } from "./untrusted-folders.ts";

test("a folder is reported until its user has trusted it in the CLI", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let isTrusted = false;
  const onTrusted = vi.fn();
  const folders = new UntrustedFolders(onTrusted);
  const adapter = { agent: "codex", isTrusted: () => isTrusted } as const;
  folders.follow([{ adapter, context: { folder: "/shop", environment: {} } }]);
  vi.runOnlyPendingTimers();
  expect([folders.agentsFor("/shop"), folders.agentsFor("/other")]).toEqual([["codex"], undefined]);
  expect(onTrusted).not.toHaveBeenCalled();
  isTrusted = true;
  vi.runOnlyPendingTimers();
  expect(folders.agentsFor("/shop")).toBeUndefined();
  expect(onTrusted).toHaveBeenCalledOnce();
  expect(vi.getTimerCount()).toBe(0);
});
