// A real relay, paired over a line that the test can cut with a cloud in the test's own process. In the CLI's place is
// a script that notes its arguments and stays, so the test itself speaks as the launched agent.

import { generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { ACTIONS } from "@handback/protocol/commands/actions";
import { linkProof, readLinkOffer } from "@handback/protocol/commands/linking";
import type { Action } from "@handback/protocol/commands/order";
import { exportPublicKey, signText } from "@handback/protocol/commands/signatures";
import { ConversationViewer } from "@handback/protocol/conversation/viewer";
import { joinFrame, splitFrame } from "@handback/protocol/link/channel";
import { makeEphemeralKey } from "@handback/protocol/link/key-agreement";
import type { SentMessage } from "@handback/protocol/link/message";
import { ViewerEnd } from "@handback/protocol/link/viewer-end";
import { ask, patchKey, type Question } from "@handback/protocol/review/channel";
import { generate } from "otplib";
import { expect, onTestFinished, vi } from "vitest";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { withFreshCode } from "../../apps/cloud/src/core/accounts/fresh-code.ts";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { type Context, readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { startActionFor } from "../../apps/cloud/src/core/sessions/launch.ts";
import { findTask } from "../../apps/cloud/src/core/tasks/find-task.ts";
import { sendMessage } from "../../apps/cloud/src/ui/conversation/send-message.ts";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { PASSWORD, type TestCloud } from "../support/cloud.ts";
import { NOTIFIER, OPENER } from "../support/desktop.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { outputOf, type RunningProgram } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { prepareSystem } from "../support/system.ts";
import { openPage } from "../support/wire.ts";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

/** Appends a line of JSON to ~/NAME.calls. It then exits with the code in ~/NAME.exit, if there is one. */
function standIn(name: string, otherwise: string): string {
  return `#!/bin/sh
node -e 'console.log(JSON.stringify(process.argv.slice(1)))' -- "$@" >> "$HOME/${name}.calls"
[ -e "$HOME/${name}.exit" ] && echo "giving up" && exit "$(cat "$HOME/${name}.exit")"
${otherwise}
`;
}

/** While it is `dead` bytes vanish and nothing closes. While it is `cut` nothing connects. */
async function openLine(firstPort: number) {
  let port = firstPort;
  const sockets = new Set<Socket>();
  let state: "up" | "dead" | "cut" = "up";
  const server = createServer((near) => {
    if (state === "cut") return void near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("data", (data) => state === "up" && to.write(data));
      from.on("error", () => {}).on("close", () => to.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function set(next: typeof state) {
    if (next === "cut" || state === "dead") for (const socket of sockets) socket.destroy();
    state = next;
  }
  const close = () => {
    set("cut");
    server.close();
  };
  /** Where the next connection goes, as a load balancer would choose. */
  const routeTo = (next: number) => {
    port = next;
  };
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, set, routeTo, close };
}

/** Enrols an authenticator, and returns the person as they are just after entering its code. */
export async function enrol(ctx: Context, name: string): Promise<Context> {
  const { secret, ticket } = await beginEnrolment(ctx, { password: PASSWORD }, "127.0.0.1");
  const code = await generate({ secret, epoch: Math.floor(ctx.services.now().getTime() / 1000) });
  const { freshCode } = await finishEnrolment(ctx, { ticket, code, name });
  return { ...ctx, actor: withFreshCode(ctx.services, ctx.actor, freshCode) };
}

interface WorkbenchOptions {
  environment?: Record<string, string>;
  /** Added to the environment. */
  variables?: Record<string, string>;
  /** The project's. By default an empty one that is in no repository. */
  folder?: string;
  /** The line of shell that the script in the CLI's place ends with. */
  program?: string;
  /** `afterAll`, for a workbench that the tests of a file share. */
  whenDone?: (close: () => Promise<void>) => void;
}

export async function openWorkbench(cloud: TestCloud, options: WorkbenchOptions = {}) {
  const user = await cloud.addUser();
  const withCode = await enrol(user.ctx, "Phone");
  const line = await openLine(cloud.platform.config.port);
  const { folder = makeScratchFolder(), program = "exec sleep 600", whenDone = onTestFinished } = options;
  const claude = { script: standIn("claude", program) };
  const { home, environment } = makeClaudeCodeHome({ modelUrl: line.url, trustedFolders: [folder], claude });
  for (const name of [NOTIFIER, OPENER]) {
    writeFileSync(join(home, ".local/bin", name), standIn(name, "exit 0"), { mode: 0o755 });
  }
  const system = await prepareSystem({
    environment: { ...(options.environment ?? environment), ...options.variables },
  });
  const run = (...words: string[]) => system.handback(words);
  const json = async (...words: string[]) => JSON.parse(await outputOf(run(...words, "--json")));
  let relay: RunningProgram | undefined;

  async function startRelay() {
    relay = system.launchRelay();
    await relay.waitFor(/Connected to/);
  }
  async function killRelay() {
    relay?.child.kill("SIGKILL");
    await relay?.finished;
  }
  whenDone(async () => {
    await killRelay();
    await system.stop();
    line.close();
  });

  const paired = await json("pair", line.url, (await createPairingCode(withCode)).code, "--name", "laptop");
  await startRelay();
  await json("project", "add", folder, "--key", "DEV");
  const computerId: string = paired.computer;

  function write(action: Action, browserKey?: KeyObject, channelKey?: string) {
    const expiresAt = cloud.services.now().getTime() + ACTIONS[action.type].lifetime.milliseconds;
    const order = JSON.stringify({ id: randomUUID(), computerId, expiresAt, action, channelKey });
    const browser = browserKey && {
      publicKey: exportPublicKey(browserKey),
      signature: signText(browserKey, "order", order),
    };
    return { order, browser };
  }
  const send = (ctx: Context, action: Action, browserKey?: KeyObject) => sendOrder(ctx, write(action, browserKey));
  const command = async (id: string) =>
    (
      await cloud.sql(
        'SELECT id, state, reason, result, needs, proof, session_id AS "sessionId" FROM commands WHERE id = $1',
        [id],
      )
    )[0];
  /** Sends an order, and waits until the computer has said something of it. */
  async function order(...given: Parameters<typeof send>) {
    const { id } = await send(...given);
    await vi.waitFor(async () => expect((await command(id)).state).not.toBe("pending"), {
      timeout: 60_000,
      interval: 100,
    });
    return command(id);
  }

  async function prepareChannel(browserKey: KeyObject, action: Action) {
    const [page, key] = await Promise.all([openPage(cloud, user), makeEphemeralKey()]);
    const signed = write(action, browserKey, key.publicKey);
    const { id } = JSON.parse(signed.order);
    const connection = {
      openChannel(_order, { onPayload, onClose }) {
        const onFrame = (frame) => page.socket.send(joinFrame(id, frame));
        const listener = { onFrame, onPayload, onEnd: onClose, onFault: (message) => onClose({ message }) };
        const end = new ViewerEnd({ order: signed.order, key, isExpected: async () => true }, listener);
        page.socket.on("message", (data: Buffer, isBinary) => {
          if (isBinary) end.receive(splitFrame(data).payload);
          else if (JSON.parse(String(data)).refusal) onClose(JSON.parse(String(data)).refusal);
        });
        page.send({ type: "open_channel", ...signed });
        return end;
      },
    };
    return { page, signed, connection };
  }

  function callsOf(name: string): string[][] {
    const file = join(home, `${name}.calls`);
    return existsSync(file)
      ? readFileSync(file, "utf8")
          .split("\n")
          .slice(0, -1)
          .map((call) => JSON.parse(call))
      : [];
  }

  return {
    ...{ user, withCode, line, folder, home, system, paired, computerId },
    ...{ run, json, startRelay, killRelay, send, order, command, callsOf },
    log: () => relay?.output.stdout ?? "",
    /** Leaves out drafts, which come and go as the relay writes, and stay if it is killed. */
    stored: (name: string) =>
      readdirSync(join(system.home, "relay", name)).filter((file) => !/\.json\.\d+$/.test(file)),
    set: (key: string, value: string) => outputOf(run("config", "set", key, value)),
    /** Returns what a start of the new task carries. */
    async addTask(fields: object = {}) {
      const created = await user.agent.call("create_task", {
        project: "DEV",
        title: "Greet",
        description: "Say hello",
        ...fields,
      });
      const key = /[A-Z][A-Z\d]+-\d+/.exec(created)?.[0] ?? "";
      return readWorkspace(user.ctx, async (tx) => startActionFor(tx, await findTask(tx, key), {}));
    },
    async linkBrowser() {
      const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
      const publicKey = exportPublicKey(key);
      const secret = readLinkOffer(new URL((await json("open", "--no-browser")).url).hash)?.secret ?? "";
      const proof = Buffer.from(await linkProof(secret, publicKey)).toString("base64url");
      await order(user.ctx, { type: "link_browser", publicKey, proof, label: "Firefox" });
      return key;
    },
    /** Sends a message over its own sealed channel, as a linked browser does. Rejects with what the page would show. */
    async sendMessage(browserKey: KeyObject, sessionId: string, text: string, more: Partial<SentMessage> = {}) {
      const { page, signed, connection } = await prepareChannel(browserKey, { type: "send_message", sessionId });
      const message = { id: randomUUID(), text, files: [], ...more };
      await sendMessage(connection, signed, message, new AbortController().signal).finally(() => page.socket.close());
      return message.id;
    },
    /** Opens a check's output over its sealed channel. The object fills as text arrives. */
    async watchCheck(browserKey: KeyObject, name: { sessionId: string; runId: string; name: string }) {
      const { page, signed, connection } = await prepareChannel(browserKey, { type: "view_check_output", ...name });
      onTestFinished(() => page.socket.close());
      const seen = { text: "", hasEnded: false, sealed: "" };
      page.socket.on("message", (data: Buffer) => (seen.sealed += data.toString("latin1")));
      connection.openChannel(signed, {
        onPayload: (payload) => (seen.text += Buffer.from(payload).toString()),
        onClose: () => (seen.hasEnded = true),
      });
      return seen;
    },
    /** Reads a pull request's feedback over its sealed channel. `sealed` is what passed the server. */
    async readFeedback(browserKey: KeyObject, sessionId: string) {
      const { page, signed, connection } = await prepareChannel(browserKey, { type: "view_feedback", sessionId });
      let sealed = "";
      page.socket.on("message", (data: Buffer) => (sealed += data.toString("latin1")));
      const payload = await new Promise<Uint8Array>((onPayload, onClose) =>
        connection.openChannel(signed, { onPayload, onClose }),
      );
      page.socket.close();
      return { ...JSON.parse(Buffer.from(payload).toString()), sealed };
    },
    /** Opens a session's conversation over its sealed channel, as a page does. Its `state` fills as events arrive. */
    async watchConversation(browserKey: KeyObject, sessionId: string) {
      const { page, signed, connection } = await prepareChannel(browserKey, { type: "view_conversation", sessionId });
      onTestFinished(() => page.socket.close());
      const viewer = new ConversationViewer((payload) => end.send(payload));
      const end = connection.openChannel(signed, { onPayload: (payload) => viewer.receive(payload), onClose() {} });
      viewer.open();
      return viewer;
    },
    /** Reads a session's diff over its sealed channel, with each file's patch by its path. */
    async readDiff(browserKey: KeyObject, sessionId: string) {
      const { page, signed, connection } = await prepareChannel(browserKey, { type: "view_diff", sessionId });
      let waiting: { resolve; reject };
      let end: ViewerEnd | undefined;
      const listener = {
        onPayload: (payload) => waiting.resolve(payload),
        onClose: (why) => waiting.reject(new Error(why?.message)),
      };
      const exchange = (payload: Uint8Array) =>
        new Promise<Uint8Array>((resolve, reject) => {
          waiting = { resolve, reject };
          // Opening the channel asks for the overview.
          if (end) end.send(payload);
          else end = connection.openChannel(signed, listener);
        });
      async function read(question: Question) {
        const answer = await ask(exchange, question);
        if ("problem" in answer) throw new Error(answer.problem);
        return answer.value;
      }
      try {
        const overview = await read({ type: "overview" });
        const patches: Record<string, string> = {};
        for (const file of overview.files) patches[file.path] = await read({ type: "patch", key: patchKey(file) });
        return { ...overview, patches };
      } finally {
        page.socket.close();
      }
    },
    /** Connects with the key of the launch with this number, counting from 0. */
    async launchedAgent(index = 0) {
      await expect.poll(() => callsOf("claude").length).toBeGreaterThan(index);
      const args = callsOf("claude")[index];
      const { url, headers } = JSON.parse(readFileSync(args[args.indexOf("--mcp-config") + 1], "utf8")).mcpServers
        .handback;
      const agent = await connectAgent(url, headers.Authorization.replace("Bearer ", ""));
      onTestFinished(() => agent.client.close());
      return agent;
    },
  };
}
