/** The names under which the parts of the cloud hear each other. */
import type { Services } from "./services.ts";

export const TOPICS = {
  /** Carries each `Change` in the workspace. */
  workspace: (workspaceId: string): string => `workspace:${workspaceId}`,
  /** Carries each `Change` to what is the person's own. */
  account: (userId: string): string => `account:${userId}`,
  /** Carries each `Change` that may alter an Inbox to the notifier of the process that made it. */
  notifier: "notifier",
  /** It has ended. */
  membership: (workspaceId: string, userId: string): string => `membership:${workspaceId}:${userId}`,
  /** It was revoked. */
  signIn: (signInId: string): string => `sign-in:${signInId}`,
  /** It was revoked. */
  agentToken: (tokenId: string): string => `agent-token:${tokenId}`,
  /** One of the session's questions was answered or closed. */
  questions: (sessionId: string): string => `questions:${sessionId}`,
  /** It has an outcome, or waits for the owner. */
  command: (commandId: string): string => `command:${commandId}`,
  /** The computer's link opened or closed. Carries the id of the connection that now counts, if any. */
  link: (computerId: string): string => `link:${computerId}`,
  /** Channel frames on their way to the computer. One with no payload closes its channel. */
  toComputer: (computerId: string): string => `to-computer:${computerId}`,
  /** One channel's frames on their way to its viewer. One with no payload closes it. */
  toViewer: (computerId: string, channel: string): string => `to-viewer:${computerId}:${channel}`,
};

export function announce({ bus }: Pick<Services, "bus">, topic: string, content = ""): void {
  bus.publish(topic, Buffer.from(content));
}
