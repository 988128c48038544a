"use client";
/** Shows a form once the link that opened the page is known to be good. Looking does not spend it. */
import { type ReactNode, useEffect, useState } from "react";
import { readLinkAction } from "../../app/_actions/accounts.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useFragment } from "../browser/use-fragment.ts";
import { ErrorNotice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { OtherWay } from "../shell/lone-card.tsx";

interface GoodLink {
  secret: string;
  email: string;
  invitation: string | undefined;
}

export type LinkFormProps = GoodLink & { passwordLength: number };

interface MailedLinkProps {
  purpose: "sign-up" | "reset";
  /** Where a new one is asked for. */
  startPath: string;
  Form(props: LinkFormProps): ReactNode;
  passwordLength: number;
}

export function MailedLink({ purpose, startPath, Form, passwordLength }: MailedLinkProps): ReactNode {
  const fragment = useFragment();
  const [link, setLink] = useState<GoodLink>();
  const { error, run } = useAttempt();
  useEffect(() => {
    if (fragment === undefined) return;
    const [secret = "", invitation] = fragment.split("/");
    run(async () => setLink({ secret, invitation, email: await unwrap(readLinkAction({ purpose, secret })) }));
  }, [fragment, purpose, run]);

  if (!error) return link ? <Form key={link.secret} {...link} passwordLength={passwordLength} /> : <Spinner />;
  return (
    <>
      <ErrorNotice error={error} />
      <OtherWay href={startPath} label="Ask for a new link" />
    </>
  );
}
