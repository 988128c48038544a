/** Where a task's app can be opened, or why it cannot. */
import type { ComputerDescription } from "@handback/protocol/link/description";
import { isListening, SILENT_AFTER_SECONDS } from "@handback/protocol/sessions/apps";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { Disclosure } from "../kit/disclosure.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { OutsideLink } from "../kit/outside-link.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { LiveTerminal } from "../terminal/live-terminal.tsx";
import { appLinks } from "./app-links.ts";
import { LastOutput } from "./last-output.tsx";

interface AppStatusProps {
  app: SessionView;
  computer: ComputerView;
  serverUrl: string;
}

function describedApp(
  app: SessionView,
  { description }: ComputerView,
): NonNullable<ComputerDescription["apps"]>[number] | undefined {
  return description?.apps?.find(({ sessionId, run }) => sessionId === app.id && run === app.run);
}

function Address({ app, computer, serverUrl }: AppStatusProps): ReactNode {
  const previewHost = computer.description?.previewHost;
  const running = describedApp(app, computer);
  if (running?.state === "silent") {
    return (
      <Notice tone="warn">
        Nothing listens on port {running.port} after {SILENT_AFTER_SECONDS} seconds. The app must listen on $PORT. Its
        output may say where it listens instead.
      </Notice>
    );
  }
  const { urls: [url, local] = [], problem } = running ? appLinks(running, previewHost, serverUrl) : {};
  if (!url) {
    return (
      <p role="status" className="flex items-center gap-2 text-muted">
        <Spinner />
        Waiting for the app to listen…
      </p>
    );
  }
  return (
    <>
      <p role="status" className="wrap-anywhere">
        The app is at <OutsideLink href={url}>{url}</OutsideLink>
        <span className="text-muted">
          {local ? (
            <>
              , and on {computer.name} at <OutsideLink href={local}>{local}</OutsideLink>.
            </>
          ) : (
            <> on {computer.name}.</>
          )}
        </span>
      </p>
      {problem && (
        <Notice tone="warn">
          {problem === "loopback"
            ? `The app listens only on loopback, so ${previewHost} does not reach it. Have the run line listen on 0.0.0.0.`
            : `There is no link on ${previewHost}, since your sign-in's cookie belongs to that name. Set preview-host to another name of the computer, or to its address.`}
        </Notice>
      )}
    </>
  );
}

export function AppStatus(props: AppStatusProps): ReactNode {
  const { app, computer } = props;
  const key = `${app.id}:${app.run}`;
  if (app.live) {
    const terminal = <LiveTerminal key={key} sessionId={app.id} computer={computer} isShell />;
    if (!computer.online) return terminal;
    return (
      <>
        <Address {...props} />
        <Disclosure label="The app's output" isOpen={!isListening(describedApp(app, computer)?.state ?? "starting")}>
          {terminal}
        </Disclosure>
      </>
    );
  }
  const { state, exitCode } = app;
  return (
    <>
      {state === "failed" ? (
        <Notice tone="bad" title="The app could not start">
          <Explanation text={app.note ?? ""} />
        </Notice>
      ) : (
        exitCode !== null && (
          <Notice tone={exitCode === 0 ? "warn" : "bad"}>The app exited with code {exitCode}.</Notice>
        )
      )}
      {exitCode !== null && computer.online && <LastOutput key={key} sessionId={app.id} computer={computer} />}
    </>
  );
}
