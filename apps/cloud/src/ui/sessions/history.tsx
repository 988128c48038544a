/** What happened in sessions, newest first. */

import { describeOutcome, OUTCOMES } from "@handback/protocol/reports/vocabulary";
import { SESSION_STATE_NAMES } from "@handback/protocol/sessions/vocabulary";
import type { ReactNode } from "react";
import type { EventType } from "../../core/sessions/history.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { TONE_TEXT, type Tone } from "../kit/badge.tsx";
import { Markdown } from "../kit/markdown.tsx";
import { OutsideLink } from "../kit/outside-link.tsx";
import { Section } from "../kit/page.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

const EVENTS: Record<EventType, [name: string, tone?: Tone]> = {
  launched: ["Started"],
  started_outside: ["Started outside Handback"],
  opened: ["Handed to its app"],
  checked_in: ["Checked in"],
  asked: ["Asked", "warn"],
  answered: ["Answered"],
  changes: ["Changes requested", "accent"],
  answers: ["Questions answered", "accent"],
  resumed: ["Resumed"],
  sent_back: ["Started again"],
  returned: ["Left for the next agent"],
  revised: ["Given the edited task", "accent"],
  plan: ["Plan"],
  progress: ["Progress"],
  issue: ["Problem", "warn"],
  question: ["Question", "warn"],
  handed_back: ["Handed back", "accent"],
  late_report: ["Reported late"],
  marked_finished: ["Moved to review", "accent"],
  merged: ["Merged", "good"],
  merge_queued: ["Merge held for its checks"],
  merge_stopped: ["Merge stopped", "bad"],
  merge_withdrawn: ["Merge withdrawn"],
  merged_anyway: ["Chose Merge anyway", "warn"],
  pushed: ["Pushed", "accent"],
  pull_request: ["Pull request", "accent"],
  pull_request_merged: ["Pull request merged", "good"],
  pull_request_closed: ["Pull request closed", "warn"],
  reviewed: ["Marked done", "good"],
  closed: [SESSION_STATE_NAMES.closed],
  stopped: [SESSION_STATE_NAMES.stopped, "warn"],
  failed: [SESSION_STATE_NAMES.failed, "bad"],
  terminal_ended: ["Terminal ended"],
};

/** Agents write these in Markdown. */
const QUESTIONS: EventType[] = ["asked", "question"];

export function History({ sessions }: Pick<TaskDetail, "sessions">): ReactNode {
  if (sessions.length === 0) return null;
  const questions = sessions.flatMap(({ history }) => history).filter(({ type }) => QUESTIONS.includes(type)).length;
  return (
    <Section title="History">
      {sessions.map((session) => (
        <div key={session.id} className="space-y-2">
          {sessions.length > 1 && <h3 className="pt-1 text-muted text-xs">Session {session.shortId}</h3>}
          <ol>
            {session.history.toReversed().map(({ id, type, text, by, at }) => {
              const [name, tone = "neutral"] = EVENTS[type];
              const isReport = type === "handed_back" || type === "late_report";
              const outcome = isReport && OUTCOMES.find((each) => each === text);
              const isQuestion = QUESTIONS.includes(type);
              return (
                <li
                  key={id}
                  className="relative pb-3.5 pl-4.5 text-sm before:absolute before:top-4.5 before:bottom-0 before:left-0.75 not-last:before:border-l last:pb-0"
                >
                  <span className={`absolute top-1.75 left-0 size-1.75 rounded-full bg-current ${TONE_TEXT[tone]}`} />
                  <p className="flex items-baseline justify-between gap-2">
                    <span className="font-medium">{name}</span>
                    <TimeAgo at={at} className="text-muted text-xs" />
                  </p>
                  {isQuestion && (
                    <div className="*:gap-1.5 *:text-sm">
                      <Markdown among={questions}>{revealHidden(text)}</Markdown>
                    </div>
                  )}
                  {outcome && <p>{describeOutcome(outcome)}</p>}
                  {text && !outcome && !isQuestion && (
                    <p
                      className={
                        type === "failed"
                          ? "line-clamp-2"
                          : type === "changes" || type === "answers"
                            ? "line-clamp-4"
                            : "whitespace-pre-line"
                      }
                    >
                      {type === "pull_request" ? <OutsideLink href={text}>{text}</OutsideLink> : text}
                    </p>
                  )}
                  <p className="text-muted text-xs">{revealHidden(by)}</p>
                </li>
              );
            })}
          </ol>
        </div>
      ))}
    </Section>
  );
}
