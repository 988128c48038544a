/** What the `handback` command asks of the running relay, over its private socket. */
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import type { ActionOf, ResultOf } from "@handback/protocol/commands/actions";
import type { NewSessionAction, ResumeAction } from "@handback/protocol/commands/order";
import type { CommandOutcome } from "@handback/protocol/commands/outcome";
import type { WaitingRequest } from "@handback/protocol/commands/request";
import type { CallInput, CallName, CallOutput } from "@handback/protocol/link/calls";
import type { BaseBranch } from "@handback/protocol/link/description";
import type { WaitingMessage } from "@handback/protocol/link/message";
import type { QueueState } from "@handback/protocol/queue/state";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import type { Checked } from "../checks/checks.ts";
import type { LocalCall } from "../mcp/forward-tool.ts";
import type { Offer } from "../policy/linked-browsers.ts";
import type { Diff, DiffRequest } from "../review/read-diff.ts";
import type { SessionRecord } from "../sessions/records.ts";

export interface RelayStatus {
  pid: number;
  connected: boolean;
  /** What the server calls this computer. */
  name?: string;
  /** Why it is not connected. */
  problem?: string;
  queue: QueueState | null;
}

export type QueueOrder = ActionOf<"queue" | "pause_queue" | "resume_queue" | "remove_queued" | "stop_queue">;

export interface QueueAnswer {
  queue: QueueState | null;
  /** By the server's clock, as the queue's times are. */
  now: number;
}

export interface RequestList {
  requests: WaitingRequest[];
  /** By the server's clock, as their expiries are. */
  now: number;
}

export interface Launched {
  record: SessionRecord;
  /** Why the agent does not have its first prompt. */
  note?: string;
}

export interface ControlMethods {
  status(input: null): RelayStatus;
  /** Says that a command has changed the relay's files. */
  refresh(input: null): void;
  offerLink(input: null): Offer;
  /** Makes one of the link's calls. */
  callServer(call: { name: CallName; input: CallInput<CallName> }): { output: CallOutput<CallName> };
  runTool(call: LocalCall): ToolAnswer;
  /** With `unlike`, waits until the list is no longer that of those ids. */
  requests(input: { unlike?: string[] }): RequestList;
  /** Never returns. While it is open, the owner counts as there to be asked. */
  watchRequests(input: null): void;
  allow(request: Pick<WaitingRequest, "id" | "action">): CommandOutcome;
  checkNotEnded(request: { id: string }): void;
  deny(request: Pick<WaitingRequest, "id">): void;
  unlinkBrowser(input: { publicKey: string }): void;
  /** The base that this start would begin a new branch at. */
  checkBase(action: CallOutput<"prepare_start">): { base?: BaseBranch };
  /** Launches exactly what the command has shown. */
  start(action: CallOutput<"prepare_start">): Launched;
  launch(action: NewSessionAction | ResumeAction): Launched;
  queue(input: null): QueueAnswer;
  /** Answers with the queue as the order has left it. */
  changeQueue(action: QueueOrder): QueueAnswer;
  /** Returns once the agent has the message, or it is clear what that waits for. */
  send(input: { sessionId: string; text: string }): WaitingMessage;
  diff(request: DiffRequest): Diff;
  /** Returns once the checks have settled. */
  check(input: { sessionId: string }): Checked;
  /** Merges exactly what the command has shown. */
  merge(action: ActionOf<"merge">): ResultOf<"merge">;
  /** Answers when the session's checked merge has ended. */
  awaitMerge(sessionId: string): CheckedMerge;
  withdrawMerge(sessionId: string): { withdrawn: true };
  sessionStates(input: CallInput<"session_states">): CallOutput<"session_states">;
}
