/** Tells the viewers who follow a session's diff of edits. A folder is watched once, and only while somebody follows it. */
import { EventEmitter } from "node:events";
import { EditWatcher } from "./edit-watcher.ts";

export class EditFollowers {
  private readonly edits = new EventEmitter().setMaxListeners(0);
  private readonly watcher: EditWatcher;

  constructor(parts: ConstructorParameters<typeof EditWatcher>[0]) {
    this.watcher = new EditWatcher(
      parts,
      ({ sessionId }) => this.edits.listenerCount(sessionId) > 0,
      ({ sessionId }) => this.edits.emit(sessionId),
    );
  }

  /** Returns the function that removes the follower. */
  add(sessionId: string, onEdit: () => void): () => void {
    this.edits.on(sessionId, onEdit);
    this.watcher.follow(sessionId);
    return () => {
      this.edits.off(sessionId, onEdit);
      this.watcher.follow(sessionId);
    };
  }
}
