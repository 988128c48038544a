/** The actions that answer requests, or change whom this computer trusts. */
import { Refusal } from "@handback/protocol/refusal";
import type { Channels } from "../channels/channels.ts";
import type { TerminalChannels } from "../channels/terminal-channels.ts";
import type { Describer } from "../link/describer.ts";
import type { LinkedBrowsers } from "../policy/linked-browsers.ts";
import type { Proofs } from "../policy/proofs.ts";
import type { Requests } from "../policy/requests.ts";
import { acceptAuthenticator, requirePairing } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { Settings } from "../store/settings.ts";
import type { ActionHandlers } from "./act.ts";

interface Parts {
  paths: Paths;
  program: string;
  settings: Pick<Settings, "change">;
  browsers: Pick<LinkedBrowsers, "link">;
  proofs: Pick<Proofs, "review" | "decideAgain">;
  requests: Pick<Requests, "review" | "allow" | "deny">;
  channels: Pick<Channels, "closeUnless">;
  terminals: Pick<TerminalChannels, "closeInputUnless">;
  describer: Pick<Describer, "describe">;
}

/** Makes a change of settings, keys or pairing count at once, also for those who were let in before it. */
export function reviewTrust({ proofs, requests, channels, terminals, describer }: Parts): void {
  proofs.review();
  requests.review();
  channels.closeUnless((viewer) => proofs.decideAgain("view", viewer).verdict === "run");
  terminals.closeInputUnless((sender) => proofs.decideAgain("steer", sender).verdict === "run");
  describer.describe();
}

export function trustActions(parts: Parts) {
  const { paths, program, settings, browsers, requests, describer } = parts;
  return {
    // The tool call that waits for this does the rest.
    confirm() {},
    async allow({ id, action, askedBy }) {
      const answer = { id, by: askedBy };
      const { state, reason = "", sessionId } = await requests.allow(action.requestId, action.action, answer);
      if (state !== "done") throw new Refusal(state === "refused" ? "refused" : "conflict", reason);
      return { sessionId };
    },
    deny: ({ id, action, askedBy }) => requests.deny(action.requestId, { id, by: askedBy }, action.withdrawal),
    async set_trust({ action: { trust } }) {
      await settings.change({ "two-factor": trust.twoFactor, "remote-start": trust.remoteStart });
      reviewTrust(parts);
    },
    async accept_authenticator({ action }) {
      await acceptAuthenticator(paths, action.authenticator);
      describer.describe();
    },
    async link_browser({ action }) {
      if (!(await browsers.link(requirePairing(paths).computerId, action))) {
        throw new Refusal("refused", `That link has expired or was used. For a new one, run:\n${program} open`);
      }
      describer.describe();
    },
  } satisfies Partial<ActionHandlers>;
}
