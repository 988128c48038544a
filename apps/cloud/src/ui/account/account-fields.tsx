/** The fields of a new account. */
import type { ReactNode } from "react";
import { TextField } from "../kit/fields.tsx";
import { EmailField } from "./email-field.tsx";
import { NewPasswordField } from "./new-password-field.tsx";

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
