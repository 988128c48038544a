/** Takes each command through its first steps: verify, identify the sender, and decide to run, ask or refuse. */
import { randomUUID } from "node:crypto";
import {
  ACTIONS,
  type ActionOf,
  canWait,
  isViewing,
  isWithinLifetime,
  powerOf,
  type WaitingAction,
} from "@handback/protocol/commands/actions";
import type { Action, SignedCommand } from "@handback/protocol/commands/order";
import type { CommandOutcome } from "@handback/protocol/commands/outcome";
import { type OpenedCommand, openCommand } from "@handback/protocol/commands/signatures";
import { orderDigest } from "@handback/protocol/commands/signed-text";
import { Refusal } from "@handback/protocol/refusal";
import { type Decision, decide, decideAllowance, type Proof } from "@handback/protocol/trust/decide";
import type { CloudClock } from "../link/cloud-clock.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Pairing } from "../store/pairing.ts";
import type { Settings } from "../store/settings.ts";
import { type JobRunner, unsuccessful } from "./job-runner.ts";
import type { Job, Ledger } from "./ledger.ts";
import type { Proofs } from "./proofs.ts";
import type { Requests } from "./requests.ts";

interface Parts {
  program: string;
  settings: Pick<Settings, "trust">;
  ledger: Pick<Ledger, "find" | "swept">;
  proofs: Proofs;
  runner: JobRunner;
  requests: Pick<Requests, "report" | "holdLaunch">;
  clock: Pick<CloudClock, "now" | "hasSlipped" | "isAhead" | "mayHaveSwept">;
  link: Pick<CloudLink, "askTime">;
  log: Log;
}

export class CommandDispatcher {
  private readonly arriving = new Set<string>();
  /** Commands whose dates suggest that the time is wrong. Each has the time asked for once, and is then judged. */
  private readonly doubted = new Set<string>();

  constructor(private readonly parts: Parts) {}

  /** What fails the first checks gets no record and no answer: its id may be that of a genuine command. */
  async receive(signed: SignedCommand, pairing: Pick<Pairing, "cloudKey" | "computerId">): Promise<void> {
    const { ledger, runner, requests, log } = this.parts;
    try {
      const opened = openCommand(pairing.cloudKey, signed);
      const { id, computerId } = opened.order;
      if (computerId !== pairing.computerId) throw new Refusal("refused", `${id} is for another computer.`);
      if (this.arriving.has(id) || runner.isUnderWay(id)) return;
      const earlier = ledger.find(id);
      if (earlier) log(`Command ${id} came again, and does nothing new.`);
      if (!earlier) {
        if (this.doubtsClock(opened)) return this.parts.link.askTime();
        this.arriving.add(id);
        await this.admit(opened).finally(() => this.arriving.delete(id));
      } else if ("outcome" in earlier) runner.report(earlier);
      else if ("request" in earlier) requests.report(earlier);
      else await runner.resume(earlier);
    } catch (error) {
      log(`A command was not carried out: ${messageOf(error)}`);
    }
  }

  /** A launch, a merge or an order for the queue from the `handback` command, which is the owner here. */
  startHere(
    action: WaitingAction | ActionOf<"merge" | "pause_queue" | "resume_queue" | "remove_queued" | "stop_queue">,
  ): Promise<CommandOutcome> {
    const expiresAt = this.parts.clock.now() + ACTIONS[action.type].lifetime.milliseconds;
    return this.parts.runner.start({ id: randomUUID(), expiresAt, action, askedBy: { proof: "command" } });
  }

  private doubtsClock({ order }: OpenedCommand): boolean {
    const { clock } = this.parts;
    if (clock.hasSlipped()) return true;
    const now = clock.now();
    if (this.doubted.delete(order.id) || isWithinLifetime(order, now)) return false;
    if (order.expiresAt <= now && !clock.isAhead()) return false;
    this.doubted.add(order.id);
    return true;
  }

  private async admit(opened: OpenedCommand): Promise<void> {
    const { clock, ledger, proofs, runner, requests } = this.parts;
    const { id, expiresAt, action, channelKey } = opened.order;
    let proof: Proof | undefined;
    const end = (outcome: CommandOutcome): void =>
      runner.settle({ id, expiresAt, outcome: { ...outcome, proof } }, action.type);
    let job: Job;
    try {
      const mayHaveRun = ledger.swept.mayInclude(opened.order) || clock.mayHaveSwept(opened.order);
      if (mayHaveRun || !isWithinLifetime(opened.order, clock.now())) {
        throw new Refusal("refused", "The command had expired, or was dated too far ahead. Send it again.");
      }
      const opening = channelKey ? { channelKey, orderDigest: await orderDigest(opened.orderText) } : undefined;
      const askedBy = await proofs.identify(opened);
      proof = askedBy.proof;
      const decision = this.decideOn(action, proof);
      if (decision.verdict === "refuse") return end(this.refusal(decision, opened, proof));
      if (decision.verdict === "wait") {
        if (!canWait(action)) throw new Refusal("refused", "Only a launch can wait for the owner.");
        return await requests.holdLaunch({ id, expiresAt, action, askedBy });
      }
      if (isViewing(action)) proofs.grantViewing(opened, askedBy);
      job = { id, expiresAt, action, askedBy, opening };
    } catch (error) {
      return end(unsuccessful(error));
    }
    await runner.start(job);
  }

  private decideOn(action: Action, proof: Proof): Decision {
    if (action.type === "link_browser") return { verdict: "run" };
    return (action.type === "allow" ? decideAllowance : decide)(powerOf(action), proof, this.parts.settings.trust());
  }

  private refusal(
    { needs, reason }: Extract<Decision, { verdict: "refuse" }>,
    { sender }: OpenedCommand,
    proof: Proof,
  ): CommandOutcome {
    const hasOtherCode = sender.kind === "person" && sender.authenticator !== undefined && proof !== "code";
    if (needs !== "code" || !hasOtherCode) return { state: "refused", needs, reason };
    return {
      state: "refused",
      needs: "accepted_code",
      reason:
        "The computer has not accepted the authenticator that gave this code. Accept it from a linked browser, " +
        `or run this there:\n${this.parts.program} keys`,
    };
  }
}
