"use client";
/** Turns quiet hours on and off, and sets their times in this browser's time zone. */
import { type ReactNode, useOptimistic, useState } from "react";
import { setQuietHoursAction } from "../../app/_actions/inbox.ts";
import type { QuietHours } from "../../core/notifications/quiet-hours.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useHydrated } from "../browser/use-hydrated.ts";
import { Button } from "../kit/button.tsx";
import { Checkbox, TextField } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";

type Times = Omit<QuietHours, "timeZone">;

const NIGHT: Times = { from: "22:00", until: "07:00" };

function zoneName(timeZone: string): string {
  return timeZone.replaceAll("_", " ");
}

export function QuietHoursForm({ saved }: { saved: QuietHours | null }): ReactNode {
  const [isOn, showOn] = useOptimistic(saved !== null);
  const [typed, setTyped] = useState<Partial<Times>>({});
  const { busy, error, run } = useAttempt();
  const timeZone = useHydrated() ? Intl.DateTimeFormat().resolvedOptions().timeZone : (saved?.timeZone ?? "UTC");
  const { from, until } = { ...(saved ?? NIGHT), ...typed };
  const isElsewhere = saved !== null && saved.timeZone !== timeZone;
  const isEdited = saved !== null && (from !== saved.from || until !== saved.until);

  function save(on: boolean): void {
    run(async () => {
      showOn(on);
      await unwrap(setQuietHoursAction({ hours: on ? { from, until, timeZone } : null }));
      if (!on) setTyped({});
    });
  }

  const field = (name: keyof Times, label: string, value: string): ReactNode => (
    <TextField type="time" required {...{ label, value }} onChange={(time) => setTyped({ ...typed, [name]: time })} />
  );

  return (
    <Form busy={busy} onSubmit={() => save(true)}>
      <div className="card px-4 py-2">
        <Checkbox label="Hold notifications at set times" value={isOn} onChange={save} />
        {isOn && (
          <div className="space-y-3 pt-1 pb-2 pl-6">
            <div className="grid max-w-xs grid-cols-2 gap-3">
              {field("from", "From", from)}
              {field("until", "Until", until)}
            </div>
            <p className="text-muted text-xs">
              Every day, in the time zone {zoneName(saved?.timeZone ?? timeZone)}.
              {isElsewhere && ` Saving here changes that to this device's, ${zoneName(timeZone)}.`}
            </p>
            {(isEdited || isElsewhere) && (
              <Button type="submit" variant="primary" busy={busy}>
                Save quiet hours
              </Button>
            )}
          </div>
        )}
      </div>
      <ErrorNotice error={error} />
    </Form>
  );
}
