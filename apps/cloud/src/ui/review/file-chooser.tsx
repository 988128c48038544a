"use client";
/** A button that opens the list of a diff's files, with a filter: under the bar at a desk, and as a sheet on a phone. */
import type { ChangedFile, Overview } from "@handback/protocol/review/channel";
import { ListTree } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { Button } from "../kit/button.tsx";
import { Checkbox, CONTROL, VERBATIM } from "../kit/fields.tsx";
import { FileList, Totals } from "./file-list.tsx";

/** The filter finds the rest. */
const LISTED_FILES = 600;

interface FileChooserProps extends Pick<Overview, "files" | "totals"> {
  isRead(file: ChangedFile): boolean;
  onChoose(index: number): void;
}

function Choices({ files, totals, isRead, onChoose }: FileChooserProps): ReactNode {
  const [filter, setFilter] = useState("");
  const [isUnreadOnly, setUnreadOnly] = useState(false);
  const words = filter.toLowerCase().split(/\s+/);
  const found = files.filter(
    (file) => !(isUnreadOnly && isRead(file)) && words.every((word) => file.path.toLowerCase().includes(word)),
  );
  const choose = (file: ChangedFile | undefined): void => file && onChoose(files.indexOf(file));

  function chooseFirst(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    // The key would go on to press the file's name, which folds it.
    event.preventDefault();
    choose(found[0]);
  }

  return (
    <div className="flex flex-col gap-2 p-3 max-md:h-[70dvh] md:max-h-[70dvh]">
      <input
        {...VERBATIM}
        // biome-ignore lint/a11y/noAutofocus: it was just opened. On a phone, the keyboard would cover the list.
        autoFocus={matchMedia("(pointer: fine)").matches}
        aria-label="Filter the files"
        placeholder="Filter the files"
        className={`${CONTROL} h-10 shrink-0 md:h-8`}
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
        onKeyDown={chooseFirst}
      />
      <Checkbox label="Only files that I have not read" value={isUnreadOnly} onChange={setUnreadOnly} />
      <div className="overflow-y-auto overscroll-contain">
        {found.length === 0 ? (
          <p className="p-2 text-muted">No file matches.</p>
        ) : (
          <FileList
            files={found.slice(0, LISTED_FILES)}
            totals={{ ...totals, files: found.length }}
            isRead={(index) => !!found[index] && isRead(found[index])}
            onChoose={(index) => choose(found[index])}
          />
        )}
      </div>
    </div>
  );
}

export function FileChooser({ onChoose, ...props }: FileChooserProps): ReactNode {
  const id = useId();
  const panel = useRef<HTMLDivElement>(null);
  const [corner, setCorner] = useState<{ top: number; left: number }>();

  function choose(index: number): void {
    panel.current?.hidePopover();
    onChoose(index);
  }

  function toggle({ newState }: { newState: string }): void {
    const bar = panel.current?.parentElement?.getBoundingClientRect();
    setCorner(bar && newState === "open" ? { top: Math.min(bar.bottom, innerHeight / 4), left: bar.left } : undefined);
  }

  return (
    <>
      <Button icon={<ListTree />} popoverTarget={id}>
        <Totals totals={props.totals} />
      </Button>
      <div
        ref={panel}
        id={id}
        popover="auto"
        onToggle={toggle}
        style={corner}
        className="w-full rounded-t-xl border bg-surface pb-[env(safe-area-inset-bottom)] text-ink shadow-2xl max-md:top-auto! max-md:left-0! max-md:backdrop:bg-terminal/50 md:w-lg md:rounded-xl"
      >
        {corner && <Choices {...props} onChoose={choose} />}
      </div>
    </>
  );
}
