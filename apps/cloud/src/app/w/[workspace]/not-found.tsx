/** Keeps the shell around a task or project that is not there. */
export { Missing as default } from "../../../ui/kit/empty-state.tsx";
