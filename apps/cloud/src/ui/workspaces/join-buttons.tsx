"use client";
/** What someone who is signed in can do with an invitation. */
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { joinWorkspaceAction } from "../../app/_actions/workspaces.ts";
import { workspacePath } from "../../core/links.ts";
import { leave } from "../account/sign-out-button.tsx";
import { unwrap } from "../browser/result.ts";
import { WorkButton } from "../kit/action-button.tsx";

export function JoinButton({ token }: { token: string }): ReactNode {
  const router = useRouter();
  const join = async (): Promise<void> => router.replace(workspacePath(await unwrap(joinWorkspaceAction({ token }))));
  return (
    <div className="grid">
      <WorkButton label="Join workspace" variant="primary" work={join} />
    </div>
  );
}

export function SwitchAccountButton({ returnTo }: { returnTo: string }): ReactNode {
  return (
    <div className="grid">
      <WorkButton label="Sign out" work={() => leave(returnTo)} />
    </div>
  );
}
