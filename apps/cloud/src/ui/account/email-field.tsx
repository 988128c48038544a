/** The address that names an account, marked so that a password manager keeps it with the password. */
import type { ReactNode } from "react";
import { TextField } from "../kit/fields.tsx";

interface EmailFieldProps {
  value: string;
  /** Left out where the address is fixed. */
  onChange?: ((value: string) => void) | undefined;
}

export function EmailField({ value, onChange }: EmailFieldProps): ReactNode {
  return (
    <TextField
      label="Email"
      name="email"
      type="email"
      autoComplete="username"
      required
      readOnly={!onChange}
      value={value}
      onChange={(typed) => onChange?.(typed)}
    />
  );
}
