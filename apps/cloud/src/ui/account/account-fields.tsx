/** The fields of a new account. */
import type { ReactNode } from "react";
import { TextField } from "../kit/fields.tsx";

export const BLANK_ACCOUNT = { name: "", email: "", password: "" };
type AccountValues = typeof BLANK_ACCOUNT;

interface AccountFieldsProps {
  values: AccountValues;
  onChange(change: (values: AccountValues) => AccountValues): void;
  passwordLength: number;
  isEmailFixed?: boolean;
}

export function AccountFields({ values, onChange, passwordLength, isEmailFixed }: AccountFieldsProps): ReactNode {
  const bind = (name: keyof AccountValues): { name: string; value: string; onChange(value: string): void } => ({
    name,
    value: values[name],
    onChange: (value) => onChange((earlier) => ({ ...earlier, [name]: value })),
  });
  return (
    <>
      <TextField label="Name" autoComplete="name" required {...bind("name")} />
      <EmailField value={values.email} onChange={isEmailFixed ? undefined : bind("email").onChange} />
      <NewPasswordField label="Password" leastLength={passwordLength} {...bind("password")} />
    </>
  );
}

/** Where someone chooses a password. */
interface NewPasswordFieldProps {
  label?: string;
  name?: string;
  leastLength: number;
  value: string;
  onChange(value: string): void;
}

export function NewPasswordField({ label = "New password", leastLength, ...bound }: NewPasswordFieldProps): ReactNode {
  const hint = `At least ${leastLength} characters.`;
  return <TextField label={label} hint={hint} type="password" autoComplete="new-password" required {...bound} />;
}

/** The address that names an account, marked so that a password manager keeps it with the password. */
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
