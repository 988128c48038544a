/** The keeper: owns the terminals and the MCP port, so that agents work on while the relay restarts. */
import type { Socket } from "node:net";
import { listenPrivately } from "../ipc/listen-privately.ts";
import { Peer } from "../ipc/peer.ts";
import type { Paths } from "../store/paths.ts";
import { KEEPER_VERSION, type KeeperMethods, type RelayMethods, type ViewerMethods } from "./contract.ts";
import { openMcpPort } from "./mcp-port.ts";
import { ProcessTable } from "./process-table.ts";
import { RelayConnection } from "./relay-connection.ts";
import type { ProcessListener, TerminalProcess } from "./terminal-process.ts";
import { Viewer } from "./viewer.ts";

/** How long a new keeper waits for the relay that started it. */
const FIRST_CONNECTION_MILLISECONDS = 15_000;

export class Keeper {
  private readonly relay = new RelayConnection();
  private readonly table: ProcessTable;
  private readonly clients = new Set<Socket>();
  private isAwaitingRelay = true;
  private mcpUrl = "";

  /** `onIdle` is called when there is no process to keep and nobody to serve. */
  constructor(
    private readonly paths: Paths,
    private readonly onIdle: () => void,
  ) {
    const listenerFor = (id: string): ProcessListener => ({
      status: (status) => {
        const workingMilliseconds = this.table.live.get(id)?.state.workingTime.read();
        this.relay.peer?.tell("status", { id, status, workingMilliseconds });
      },
      typing: () => this.relay.peer?.tell("typing", { id }),
      conversation: (conversationId) => this.relay.peer?.tell("conversation", { id, conversationId }),
      prompts: (prompts) => this.relay.peer?.tell("prompts", { id, prompts }),
      readPrompt: (body) => this.relay.require().call("readPrompt", { id, body }),
      encodeAnswer: (body, answer) => this.relay.require().call("encodeAnswer", { id, body, answer }),
    });
    this.table = new ProcessTable(paths, listenerFor, (id) => {
      this.relay.peer?.tell("exited", { id });
      this.checkIdle();
    });
  }

  /** False if another keeper serves this home. */
  async listen(): Promise<boolean> {
    this.mcpUrl = await openMcpPort({
      ownerOf: (key) => this.table.ownerOf(key),
      forward: (request, signal) => this.relay.forward(request, signal),
      hold: (id, body, signal) => this.table.find(id).prompts.hold(body, signal),
    });
    setTimeout(() => {
      this.isAwaitingRelay = false;
      this.checkIdle();
    }, FIRST_CONNECTION_MILLISECONDS);
    return (await listenPrivately(this.paths.keeperSocket, (socket) => this.accept(socket))) !== null;
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.table.live.values()].map((terminal) => terminal.stop("lost")));
  }

  private checkIdle(): void {
    if (!this.isAwaitingRelay && this.clients.size === 0 && this.table.live.size === 0) this.onIdle();
  }

  private accept(socket: Socket): void {
    const peer = new Peer<RelayMethods & ViewerMethods>(socket, "relay");
    let watched: { terminal: TerminalProcess; viewer: Viewer } | undefined;
    this.clients.add(socket);
    peer.serve<KeeperMethods>({
      adopt: () => {
        this.isAwaitingRelay = false;
        this.relay.connect(peer);
        for (const { state, prompts } of this.table.live.values()) {
          state.resend();
          prompts.resend();
        }
        return { version: KEEPER_VERSION, mcpUrl: this.mcpUrl, live: [...this.table.live.keys()] };
      },
      list: () => [...this.table.live.keys()],
      spawn: (request) => this.table.spawn(request),
      stop: ({ id }) => this.table.live.get(id)?.stop("stopped"),
      send: ({ id, text, patienceMilliseconds = 0, messageId, isMidTurn }, signal) =>
        this.table.find(id).input.send(text, patienceMilliseconds, signal, { messageId, isMidTurn }),
      endTurn: ({ id }) => this.table.find(id).input.endTurn(),
      awaitReady: ({ id }, signal) => this.table.live.get(id)?.input.awaitReady(signal) ?? "ended",
      answerPrompt: ({ id, promptId, answer }) => this.table.find(id).prompts.answer(promptId, answer),
      interrupt: ({ id }) => this.table.find(id).input.interrupt(),
      read: ({ id, lines }) => this.table.find(id).screen.lastLines(lines),
      watch: ({ id, size }) => {
        const terminal = this.table.find(id);
        if (size) terminal.resize(size);
        watched?.terminal.removeViewer(watched.viewer);
        watched = { terminal, viewer: new Viewer(peer, terminal.screen, () => terminal.resumeOutput()) };
        terminal.viewers.add(watched.viewer);
        watched.viewer.redraw();
      },
      drawn: ({ amount }) => watched?.viewer.drawn(amount),
      type: ({ text }) => watched?.terminal.type(text),
      resize: (size) => watched?.terminal.resize(size),
      fit: (size) => watched?.terminal.watchers.fit(watched.viewer, size),
      scroll: ({ steps }) => watched?.terminal.watchers.scroll(watched.viewer, steps),
    });
    socket.once("close", () => {
      watched?.terminal.removeViewer(watched.viewer);
      this.relay.disconnect(peer);
      this.clients.delete(socket);
      this.checkIdle();
    });
  }
}
