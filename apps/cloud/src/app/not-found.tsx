/** For an address outside any workspace that the reader can see. */
import type { ReactNode } from "react";
import { Missing } from "../ui/kit/empty-state.tsx";

export default function NotFound(): ReactNode {
  return (
    <main>
      <Missing />
    </main>
  );
}
