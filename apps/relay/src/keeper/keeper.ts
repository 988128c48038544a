/** The keeper: owns the terminals and the MCP port, so that agents work on while the relay restarts. */
import type { Socket } from "node:net";
import { readPermissionHook } from "../agents/claude/permission-hook.ts";
import { Peer } from "../ipc/peer.ts";
import { listenPrivately } from "../ipc/private-socket.ts";
import type { Paths } from "../store/paths.ts";
import { KEEPER_VERSION, type KeeperMethods, type RelayMethods, type ViewerMethods } from "./contract.ts";
import { openMcpPort } from "./mcp-port.ts";
import { ProcessTable } from "./process-table.ts";
import { RelaySeat } from "./relay-seat.ts";
import type { TerminalProcess } from "./terminal-process.ts";
import { Viewer } from "./viewer.ts";

/** How long a new keeper waits for the relay that started it. */
const FIRST_CONTACT_MILLISECONDS = 15_000;
const CONTROL_C = "\x03";

export class Keeper {
  private readonly seat = new RelaySeat();
  private readonly table: ProcessTable;
  private readonly clients = new Set<Socket>();
  private isAwaitingRelay = true;
  private mcpUrl = "";

  /** `onIdle` is called when there is no process to keep and nobody to serve. */
  constructor(
    private readonly paths: Paths,
    private readonly onIdle: () => void,
  ) {
    this.table = new ProcessTable(paths, {
      status: (id, status) => this.seat.relay?.tell("status", { id, status }),
      conversation: (id, conversationId) => this.seat.relay?.tell("conversation", { id, conversationId }),
      prompts: (id, prompts) => this.seat.relay?.tell("prompts", { id, prompts }),
      exited: (id) => {
        this.seat.relay?.tell("exited", { id });
        this.checkIdle();
      },
    });
  }

  /** False if another keeper serves this home. */
  async listen(): Promise<boolean> {
    this.mcpUrl = await openMcpPort({
      ownerOf: (key) => this.table.ownerOf(key),
      forward: (request, signal) => this.seat.forward(request, signal),
      hold: (id, body, signal) => this.table.find(id).prompts.hold(readPermissionHook(body), signal),
    });
    setTimeout(() => {
      this.isAwaitingRelay = false;
      this.checkIdle();
    }, FIRST_CONTACT_MILLISECONDS);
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
        this.seat.take(peer);
        for (const [id, { state, prompts }] of this.table.live) {
          state.tellAgain();
          peer.tell("prompts", { id, prompts: prompts.list() });
        }
        return { version: KEEPER_VERSION, mcpUrl: this.mcpUrl, live: [...this.table.live.keys()] };
      },
      list: () => [...this.table.live.keys()],
      spawn: (request) => this.table.spawn(request),
      stop: ({ id }) => this.table.live.get(id)?.stop("stopped"),
      send: ({ id, text, patienceMilliseconds = 0 }, signal) =>
        this.table.find(id).typist.send(text, patienceMilliseconds, signal),
      awaitReady: ({ id, patienceMilliseconds }, signal) =>
        this.table.live.get(id)?.typist.awaitReady(signal, patienceMilliseconds) ?? "ended",
      answerPrompt: ({ id, promptId, answer }) => this.table.find(id).prompts.answer(promptId, answer),
      interrupt: ({ id }) => this.table.find(id).typist.press(CONTROL_C),
      read: ({ id, lines }) => this.table.find(id).screen.lastLines(lines),
      watch: ({ id, size, takesBytes }) => {
        const terminal = this.table.find(id);
        if (size) terminal.resize(size);
        watched?.terminal.viewers.delete(watched.viewer);
        watched = { terminal, viewer: new Viewer(peer, terminal.screen, () => terminal.pace(), takesBytes) };
        terminal.viewers.add(watched.viewer);
        watched.viewer.redraw();
      },
      drawn: ({ amount }) => watched?.viewer.drawn(amount),
      type: ({ text }) => {
        watched?.terminal.prompts.hearKeys();
        watched?.terminal.typist.press(text);
      },
      resize: (size) => watched?.terminal.resize(size),
    });
    socket.once("close", () => {
      watched?.terminal.viewers.delete(watched.viewer);
      this.seat.leave(peer);
      this.clients.delete(socket);
      this.checkIdle();
    });
  }
}
