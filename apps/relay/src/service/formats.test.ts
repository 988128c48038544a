import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { propertyListText } from "./launchd.ts";
import { unitText } from "./systemd.ts";
import { taskText } from "./task-scheduler.ts";

const ODD = `/a b/%h $HOME "q" 'p’ \\ &<> 中`;
const launch = { words: [`${ODD}/node`, "run"], variables: { HANDBACK_HOME: `${ODD}\nx` } };

test("a unit doubles % everywhere, and $ only in its command", () => {
  const lines = unitText(launch).split("\n");
  expect(lines).toContain(
    String.raw`ExecStart="/bin/sh" "-c" "exec \"$$0\" \"$$@\"" "/a b/%%h $$HOME \"q\" 'p’ \\ &<> 中/node" "run"`,
  );
  expect(lines).toContain(String.raw`Environment="HANDBACK_HOME=/a b/%%h $HOME \"q\" 'p’ \\ &<> 中\u000ax"`);
});

test("systemd reads the unit as it was meant", { tags: ["services"] }, ({ skip }) => {
  skip(!which.sync("systemd-analyze", { nothrow: true }), "It needs systemd-analyze.");
  const folder = mkdtempSync(join(tmpdir(), "handback-unit-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "handback.service");
  writeFileSync(file, unitText(launch));
  const verify = (more = {}) =>
    spawnSync("systemd-analyze", ["--user", "verify", file], {
      env: { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, ...more },
      encoding: "utf8",
    });
  const { status, stderr } = verify();
  expect({ status, complaints: stderr.match(/.*handback\.service.*/g) }).toEqual({ status: 0, complaints: null });
  const { stdout } = verify({ SYSTEMD_LOG_LEVEL: "debug" });
  expect(stdout).toContain(`Environment: HANDBACK_HOME=${ODD}\nx`);
  expect(stdout).toContain("KillMode: process");
  expect(stdout).toContain("Restart: on-failure");
});

test("a launchd agent holds any path as text, and leaves agents running", () => {
  const text = propertyListText("local.handback", launch);
  const escaped = `/a b/%h $HOME &quot;q&quot; &apos;p’ \\ &amp;&lt;&gt; 中`;
  expect(text).toContain(`<string>${escaped}/node</string>`);
  const compact = text.replace(/>\s+</g, "><");
  expect(compact).toContain(`<key>HANDBACK_HOME</key><string>${escaped}\nx</string>`);
  expect(compact).toContain("<key>AbandonProcessGroup</key><true/>");
  expect(() => propertyListText("local.handback", { ...launch, words: ["/a\x07"] })).toThrow("control character");
});

test("a scheduled task hands PowerShell any path as one literal", () => {
  const text = taskText("PC\\R&D", launch);
  const script = Buffer.from(/-EncodedCommand ([\w+/=]+)</.exec(text)?.[1] ?? "", "base64").toString("utf16le");
  const escaped = `/a b/%h $HOME "q" ''p’’ \\ &<> 中`;
  expect(script).toContain(`& '${escaped}/node' 'run' --parent $PID`);
  expect(script).toContain(`$env:HANDBACK_HOME = '${escaped}\nx'`);
  expect(text).toMatch(/<LogonTrigger>\s*<UserId>PC\\R&amp;D<\/UserId>/);
});
