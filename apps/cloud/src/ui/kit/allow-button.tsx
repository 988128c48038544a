"use client";
/** Allow, which takes no press while it has only just appeared or moved. It keeps the focus meanwhile. */
import type { ReactNode } from "react";
import { useSteady } from "../browser/use-steady.ts";
import { Button, type ButtonProps } from "./button.tsx";

export function AllowButton({
  onAllow,
  variant = "primary",
  children = "Allow",
  ...rest
}: Pick<ButtonProps, "busy" | "disabled" | "variant" | "children"> & { onAllow(): void }): ReactNode {
  const { ref, isSteady, check } = useSteady();
  return (
    <Button
      {...rest}
      ref={ref}
      variant={variant}
      aria-disabled={!isSteady}
      className="aria-disabled:opacity-60"
      onClick={() => check() && onAllow()}
    >
      {children}
    </Button>
  );
}
