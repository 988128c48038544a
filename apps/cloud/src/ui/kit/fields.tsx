/** Labelled form controls. They are the browser's own, which work best on a phone. */
import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import type { LeftDraft } from "../browser/use-draft.ts";
import { LeftDrafts } from "./left-drafts.tsx";

/** Text under 16 pixels makes a phone zoom in on the field. */
export const CONTROL = clsx(
  "block w-full rounded-md border border-edge bg-surface px-2.5 text-lg shadow-xs md:text-sm",
  "-outline-offset-1 placeholder:text-muted/80",
);

/** For names and commands, which a phone must not correct. */
export const VERBATIM = { autoCapitalize: "none", autoCorrect: "off", spellCheck: false } as const;

interface Labelled {
  label: ReactNode;
  hint?: ReactNode;
  left?: LeftDraft[] | undefined;
}

interface Bound<Value> {
  value: Value;
  onChange(value: Value): void;
}

type Native<Tag extends "input" | "textarea"> = Omit<ComponentProps<Tag>, "value" | "onChange">;
type Wiring = { id: string; "aria-describedby": string | undefined };

function Field({ label, hint, left, control }: Labelled & { control(wiring: Wiring): ReactNode }): ReactNode {
  const id = useId();
  const hintId = hint ? `${id}hint` : undefined;
  return (
    <div className="min-w-0 space-y-1.5">
      <LeftDrafts left={left} />
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {control({ id, "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField(props: Labelled & Bound<string> & Native<"input">): ReactNode {
  const { label, hint, left, onChange, className, ...rest } = props;
  const control = (wiring: Wiring): ReactNode => (
    <input
      autoComplete="off"
      {...wiring}
      {...rest}
      onChange={(event) => onChange(event.target.value)}
      className={clsx(CONTROL, "h-10 read-only:bg-subtle read-only:text-muted md:h-8", className)}
    />
  );
  return <Field label={label} hint={hint} left={left} control={control} />;
}

export function FileField(props: Labelled & { required?: boolean; onChange(file: File | undefined): void }): ReactNode {
  const { label, hint, left, required, onChange } = props;
  const control = (wiring: Wiring): ReactNode => (
    <input
      type="file"
      {...wiring}
      required={required}
      onChange={(event) => onChange(event.target.files?.[0])}
      className={clsx(
        CONTROL,
        "h-10 cursor-pointer overflow-hidden pl-0 text-muted md:h-8",
        "file:mr-2.5 file:h-full file:border-edge file:border-r file:bg-subtle file:px-2.5 file:font-medium file:text-ink",
      )}
    />
  );
  return <Field label={label} hint={hint} left={left} control={control} />;
}

export function TextArea(props: Labelled & Bound<string> & Native<"textarea">): ReactNode {
  const { label, hint, left, onChange, className, ...rest } = props;
  const control = (wiring: Wiring): ReactNode => (
    <textarea
      {...wiring}
      {...rest}
      onChange={(event) => onChange(event.target.value)}
      className={clsx(CONTROL, "field-sizing-content max-h-[60vh] py-2", className)}
    />
  );
  return <Field label={label} hint={hint} left={left} control={control} />;
}

export function Checkbox({ label, hint, value, onChange }: Labelled & Bound<boolean>): ReactNode {
  return (
    <label className="flex cursor-pointer gap-2.5 py-2.5 md:py-1.5">
      <input
        type="checkbox"
        className="mt-1 size-3.5 shrink-0 accent-action md:mt-0.75"
        checked={value}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span>
        {label}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </label>
  );
}

export interface Choice<Value> extends Bound<Value> {
  options: readonly { value: Value; label: string }[];
}

type SelectBoxProps<Value> = Choice<Value> & Omit<ComponentProps<"select">, "value" | "onChange">;

/** A select with no label of its own. */
export function SelectBox<Value extends string>({
  options,
  onChange,
  className,
  ...rest
}: SelectBoxProps<Value>): ReactNode {
  return (
    <div className="relative">
      <select
        {...rest}
        onChange={(event) => onChange(event.target.value as Value)}
        className={clsx(CONTROL, "h-10 appearance-none truncate pr-7", className ?? "md:h-8")}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute inset-y-0 right-2 my-auto size-3.5 text-muted" />
    </div>
  );
}

export function Select<Value extends string>({
  label,
  hint,
  left,
  value,
  onChange,
  options,
}: Labelled & Choice<Value>): ReactNode {
  const control = (wiring: Wiring): ReactNode => (
    <SelectBox {...wiring} value={value} onChange={onChange} options={options} />
  );
  return <Field label={label} hint={hint} left={left} control={control} />;
}
