/** `handback pair` and `unpair`: join this computer to an account, and take it out. */
import { generateKeyPairSync } from "node:crypto";
import { hostname } from "node:os";
import { createInterface } from "node:readline/promises";
import { exportPublicKey } from "@handback/protocol/commands/signatures";
import { parseInput } from "@handback/protocol/input";
import {
  computerIdFor,
  isSafeAddress,
  PAIRING_PATH,
  type PairingAnswer,
  type PairingRequest,
  pairingAnswer,
  pairingRequest,
} from "@handback/protocol/link/pairing";
import { Refusal } from "@handback/protocol/refusal";
import { count, paragraphs } from "@handback/protocol/wording";
import { z } from "zod";
import { countQueuedCalls } from "../link/outbox.ts";
import { requestWithin } from "../link/request.ts";
import { messageOf } from "../printable.ts";
import { listUploads } from "../store/image-files.ts";
import { pairingFile, requirePairing } from "../store/pairing.ts";
import { makePrivateFolder } from "../store/private-files.ts";
import { parseSetting, Settings } from "../store/settings.ts";
import { commandLine, type JsonOption, paths, show, warn } from "./context.ts";
import { callServer, refreshRelay } from "./relay-client.ts";
import { liveProcesses } from "./sessions.ts";

export interface PairOptions extends JsonOption, ForceOption {
  name?: string;
  remoteStart?: string;
  twoFactor?: string;
}

type Choices = ReturnType<typeof parseSetting>;

const REQUEST_MILLISECONDS = 20_000;

const QUESTIONS = {
  "remote-start": `What should this computer do when you start an agent from another device?
  refuse   never start it
  ask      wait until you allow it here
  auto     start it, which you need for starting from a phone while away`,
  "two-factor": `What is the weakest proof that it should take from another device?
  off      being signed in
  code     a code from your authenticator app
  passkey  a passkey that this computer checks itself (linked browsers then count as other devices)`,
};

function serverOrigin(typed: string): string {
  const url = URL.parse(typed.trim());
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new Refusal("invalid_input", `"${typed}" is not a server's address, such as https://handback.example.com.`);
  }
  if (!isSafeAddress(url)) {
    throw new Refusal("invalid_input", `Plain http is only for a server on this computer. Use https://${url.host}.`);
  }
  return url.origin;
}

async function ask(key: keyof typeof QUESTIONS, current: string): Promise<Choices> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.once("SIGINT", () => process.kill(process.pid, "SIGINT"));
  warn(`${QUESTIONS[key]}\n`);
  try {
    while (true) {
      const typed = await terminal.question(`${key} [${current}]: `);
      try {
        return parseSetting(key, typed.trim() || current);
      } catch (error) {
        warn(messageOf(error));
      }
    }
  } finally {
    terminal.close();
  }
}

async function chooseTrust(settings: Settings, options: PairOptions): Promise<Choices> {
  const given = { "remote-start": options.remoteStart, "two-factor": options.twoFactor };
  const choices: Choices = {};
  for (const key of ["remote-start", "two-factor"] as const) {
    const current = String(settings.get(key));
    const typed = given[key];
    if (typed !== undefined) Object.assign(choices, parseSetting(key, typed));
    else if (process.stdin.isTTY && process.stderr.isTTY) Object.assign(choices, await ask(key, current));
  }
  return choices;
}

async function requestPairing(origin: string, request: PairingRequest): Promise<PairingAnswer> {
  const url = new URL(PAIRING_PATH, origin);
  const { status, json: body } = await requestWithin(REQUEST_MILLISECONDS, url, request).catch((error: unknown) => {
    throw new Refusal("unavailable", `Could not reach ${origin}: ${messageOf(error)}.`);
  });
  const answer = pairingAnswer.safeParse(body);
  if (status === 200 && answer.success) return answer.data;
  const said = z.object({ error: z.string() }).safeParse(body).data?.error;
  throw new Refusal("refused", said ?? `${origin} did not answer as a Handback server does (HTTP ${status}).`);
}

export async function pair(typedUrl: string, code: string, options: PairOptions): Promise<void> {
  // All that can fail here does so before the code is used up.
  const url = serverOrigin(typedUrl);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const name = options.name ?? hostname().replace(/\.local$/, "");
  const request = parseInput(pairingRequest, { code, name, publicKey: exportPublicKey(privateKey) });
  makePrivateFolder(paths.folder);
  const earlier = pairingFile(paths).read();
  if (earlier) checkNothingQueued(options);
  const settings = new Settings(paths);
  const choices = await chooseTrust(settings, options);

  const answer = await requestPairing(url, request);
  if (answer.computerId !== (await computerIdFor(request))) {
    throw new Refusal("refused", `${url} gave this computer an id that does not fit its key. Upgrade the server.`);
  }
  await settings.change(choices);
  const exported = privateKey.export({ format: "der", type: "pkcs8" }).toString("base64url");
  await pairingFile(paths).update(() => ({ ...answer, url, privateKey: exported }));
  const authenticators = answer.authenticators.map((authenticator) => authenticator.name);
  const isRunning = await refreshRelay();

  show(
    options,
    { computer: answer.computerId, name: answer.name, account: answer.account, url, authenticators },
    paragraphs(
      `Paired as "${answer.name}" with ${answer.account} at ${url}.`,
      authenticators.length > 0 &&
        `Codes from these authenticators count here: ${authenticators.join(", ")}. To change that:\n  ${commandLine("keys")}`,
      earlier && `This replaces the pairing with ${earlier.account} at ${earlier.url}. Browsers must be linked again.`,
      !isRunning && `Start the relay with:\n  ${commandLine("run")}`,
      `To start tasks from a browser on this computer, link it with:\n  ${commandLine("open")}`,
    ),
  );
}

interface ForceOption {
  force?: boolean;
}

/** Only the pairing under which agents' reports were queued can deliver them. */
function checkNothingQueued({ force }: ForceOption): void {
  const [calls, images] = [countQueuedCalls(paths), listUploads(paths).length];
  if (calls + images === 0 || force) return;
  const queued = calls > 0 ? count(calls, "report") : count(images, "image");
  throw new Refusal(
    "conflict",
    `The server has yet to get ${queued} from this computer's agents, which no other pairing can deliver. ` +
      `Let the relay connect first. Or add --force: ${commandLine("status")} will then name the files that keep them.`,
  );
}

export async function unpair(options: JsonOption & ForceOption): Promise<void> {
  const { url, account, name } = requirePairing(paths);
  checkNothingQueued(options);
  const removed = await callServer("unpair", {}).then(
    () => true,
    // The server cuts a removed computer's link, perhaps before it has answered.
    () => callServer("is_watched", {}).then(() => false, isUnknownComputer),
  );
  pairingFile(paths).remove();
  await refreshRelay();
  const live = (await liveProcesses()).length;
  show(
    options,
    { removed, liveSessions: live },
    paragraphs(
      `This computer takes no more commands from ${account} at ${url}.`,
      !removed && `The server could not be told. Remove "${name}" there yourself, under Computers.`,
      live > 0 && `Agents go on in ${count(live, "session")}, unconnected. To end them: ${commandLine("stop --all")}`,
    ),
  );
}

function isUnknownComputer(error: unknown): boolean {
  return error instanceof Refusal && error.code === "unauthenticated";
}
