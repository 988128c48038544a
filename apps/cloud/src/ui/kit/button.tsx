"use client";
/** A button that takes no press before its page can act on one, or while it is busy. A busy one keeps the focus. */
import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { useHydrated } from "../browser/use-hydrated.ts";
import { type ButtonVariant, buttonStyle } from "./button-style.ts";
import { Spinner } from "./spinner.tsx";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: ButtonVariant;
  icon?: ReactNode;
  busy?: boolean;
}

export function Button({
  variant,
  icon,
  busy,
  disabled,
  className,
  onClick,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const isHydrated = useHydrated();
  return (
    <button
      type="button"
      {...rest}
      disabled={(disabled && !busy) || !isHydrated}
      aria-disabled={busy || rest["aria-disabled"]}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      aria-busy={busy}
      className={buttonStyle(variant, clsx(disabled && "pointer-events-none opacity-50", className))}
    >
      {busy ? <Spinner /> : icon}
      {children}
    </button>
  );
}

/** A quiet, square button with only an icon. */
export function IconButton({ label, ...rest }: ButtonProps & { label: string }): ReactNode {
  return <Button {...rest} variant="quiet" aria-label={label} title={label} className="w-10 px-0! md:w-8" />;
}
