"use client";
/** Chooses a project's view and filters, all of which live in its address. */
import { LIMITS } from "@handback/protocol/limits";
import { clsx } from "clsx";
import { List, ListFilter, ListOrdered, Search, SquareCheck, SquareKanban, Workflow } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState, useTransition } from "react";
import { useHydrated } from "../browser/use-hydrated.ts";
import { Button } from "../kit/button.tsx";
import { CONTROL } from "../kit/fields.tsx";
import { Link } from "../kit/link.tsx";
import { type Query, withQuery } from "../kit/query.ts";
import { type QueryFilter, QueryFilters } from "../kit/query-filters.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { usePageKeys } from "../palette/keys.ts";
import { usePaletteItems } from "../palette/overlay.ts";
import { TYPING_PAUSE_MILLISECONDS } from "../palette/use-found-tasks.ts";
import { useSelection } from "./selection.tsx";

const VIEWS = [
  { view: undefined, label: "List", icon: <List />, keys: "g l" },
  { view: "board", label: "Board", icon: <SquareKanban />, keys: "g b" },
  { view: "dependencies", label: "Dependencies", icon: <Workflow />, keys: "g d" },
];

export function PlanToolbar({
  project,
  chosen,
  filters,
}: {
  project: string;
  chosen: Query;
  filters: QueryFilter[];
}): ReactNode {
  const router = useRouter();
  const path = usePathname();
  const isHydrated = useHydrated();
  const selection = useSelection();
  const field = useRef<HTMLInputElement>(null);
  const query = chosen.query ?? "";
  const [typed, setTyped] = useState(query);
  const [isSearching, startSearch] = useTransition();
  const [wantsFilters, setWantsFilters] = useState<boolean>();
  const amountSet = filters.filter(({ name }) => chosen[name]).length;
  const showsFilters = wantsFilters ?? amountSet > 0;
  const address = (changes: Query): string => withQuery(path, { ...chosen, query: typed.trim(), ...changes });

  const search = useEffectEvent((text: string) => {
    // A search that is still on its way would otherwise land after the field has been put back.
    if (text !== query || isSearching) startSearch(() => router.replace(address({ query: text }), { scroll: false }));
  });
  useEffect(() => {
    const timer = setTimeout(() => search(typed.trim()), TYPING_PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [typed]);
  // Going back, or clearing the filters, changes the address under the field.
  useEffect(() => {
    if (document.activeElement !== field.current) setTyped(query);
  }, [query]);

  const views = VIEWS.map((one) => ({ ...one, run: () => router.push(address({ view: one.view })) }));
  usePageKeys({ "/": () => field.current?.select(), ...Object.fromEntries(views.map(({ keys, run }) => [keys, run])) });
  usePaletteItems([
    ...views.map(({ label, icon, keys, run }) => ({ label: `Show the ${label.toLowerCase()}`, icon, hint: keys, run })),
    {
      label: "Queue all ready tasks",
      icon: <ListOrdered />,
      run: () => router.push(address({ ready: project })),
    },
    ...["ready", "blocked"].map((only) => ({
      label: `Show what is ${only}`,
      icon: <ListFilter />,
      run: () => router.push(withQuery(path, { only })),
    })),
  ]);

  return (
    <>
      <div className="flex items-center gap-2 border-b px-4 py-2 md:px-5">
        <div className="flex shrink-0 gap-0.5">
          {VIEWS.map(({ view, label, icon }) => (
            <Link
              key={label}
              href={address({ view })}
              aria-current={view === chosen.view ? "page" : undefined}
              className="flex h-10 items-center gap-1.5 rounded-md px-3 font-medium text-muted hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink md:h-7 md:px-2"
            >
              {icon}
              <span className="max-lg:sr-only">{label}</span>
            </Link>
          ))}
        </div>
        <div className="relative ml-auto min-w-0 flex-1 md:max-w-60">
          <span className="pointer-events-none absolute inset-y-0 left-2 flex items-center text-muted">
            {isSearching ? <Spinner /> : <Search />}
          </span>
          <input
            ref={field}
            type="search"
            aria-label="Find in this project"
            placeholder="Find"
            autoComplete="off"
            maxLength={LIMITS.title}
            disabled={!isHydrated}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
            onKeyDown={({ key, nativeEvent }) => {
              if ((key === "Enter" || key === "Escape") && !nativeEvent.isComposing) field.current?.blur();
            }}
            className={clsx(CONTROL, "h-10 pl-7.5 md:h-7")}
          />
        </div>
        <Button
          variant="quiet"
          icon={<ListFilter />}
          aria-expanded={showsFilters}
          onClick={() => setWantsFilters(!showsFilters)}
          className="md:h-7!"
        >
          <span className="max-md:sr-only">Filter</span>
          {amountSet > 0 && <span className="text-accent">{amountSet}</span>}
        </Button>
        {chosen.view !== "dependencies" && (
          <Button
            variant="quiet"
            icon={<SquareCheck />}
            aria-pressed={selection.isSelecting}
            onClick={selection.isSelecting ? selection.end : selection.begin}
            className="max-md:-ml-2 aria-pressed:bg-hover aria-pressed:text-ink md:h-7!"
          >
            <span className="max-md:sr-only">Select</span>
          </Button>
        )}
      </div>
      {showsFilters && <QueryFilters filters={filters} query={chosen} />}
    </>
  );
}
