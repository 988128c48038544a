/** Which CLIs would ask whether to trust a project's folder, for the Queue dialog. */
import type { Agent } from "@handback/protocol/tasks/vocabulary";
import type { Adapter, LaunchContext } from "../agents/adapter.ts";

/** Its user answers in the CLI itself, which tells nobody. */
const LOOK_AGAIN_MILLISECONDS = 30_000;

export interface AgentFolder {
  adapter: Pick<Adapter, "agent" | "isTrusted">;
  context: LaunchContext;
}

export function isUntrusted({ adapter, context }: AgentFolder): boolean {
  try {
    return !adapter.isTrusted(context);
  } catch {
    // A start says what is wrong with the folder or with the CLI's files.
    return false;
  }
}

export class UntrustedFolders {
  private untrusted: AgentFolder[] = [];
  private nextLook: NodeJS.Timeout | undefined;

  constructor(private readonly onTrusted: () => void) {}

  agentsFor(folder: string): Agent[] | undefined {
    const agents = this.untrusted
      .filter(({ context }) => context.folder === folder)
      .map(({ adapter }) => adapter.agent);
    return agents.length > 0 ? agents : undefined;
  }

  /** Replaces what was known, and looks at each again until it is trusted. */
  follow(untrusted: AgentFolder[]): void {
    this.untrusted = untrusted;
    clearTimeout(this.nextLook);
    if (untrusted.length > 0) this.nextLook = setTimeout(() => this.lookAgain(), LOOK_AGAIN_MILLISECONDS).unref();
  }

  private lookAgain(): void {
    const before = this.untrusted.length;
    this.follow(this.untrusted.filter(isUntrusted));
    if (this.untrusted.length < before) this.onTrusted();
  }
}
