/** Said before each change that ends the account's other sign-ins. */
export const SIGNS_OUT_OTHERS = "Your other browsers will be signed out.";
