"use client";
/** Draws what waits for what, from left to right. The list under it says the same in words. */
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import { clsx } from "clsx";
import { type ReactNode, useId, useMemo } from "react";
import type { Waiting } from "../../core/tasks/get-waiting.ts";
import { Link } from "../kit/link.tsx";
import { pathsIn } from "../paths.ts";
import { STATUS_ICONS, STATUS_NAMES } from "../tasks/task-marks.tsx";

const BOX = { width: 216, height: 54 };
const SPACING = { rankdir: "LR", nodesep: 14, ranksep: 56, marginx: 20, marginy: 20 } as const;

function arrange(links: Waiting["links"]): Graph<GraphLabel, NodeLabel, EdgeLabel> {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({ ...SPACING });
  for (const { task, on } of links) {
    graph.setNode(on, { ...BOX });
    graph.setNode(task, { ...BOX });
    graph.setEdge(on, task, {});
  }
  layout(graph);
  return graph;
}

/** Level at each point, so that it leaves and enters a box squarely. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join(" ");
}

export function WaitingPicture({ workspaceId, waiting }: { workspaceId: string; waiting: Waiting }): ReactNode {
  const arrow = useId();
  const links = JSON.stringify(waiting.links);
  // Each live update brings the same links anew.
  const graph = useMemo(() => arrange(JSON.parse(links)), [links]);
  const { width, height } = graph.graph();
  const centre = (key: string): Point => ({ x: graph.node(key)?.x ?? 0, y: graph.node(key)?.y ?? 0 });
  const sideOf = (key: string, side: 1 | -1): Point => ({ ...centre(key), x: centre(key).x + (side * BOX.width) / 2 });
  const bends = ({ task, on }: Waiting["links"][number]): Point[] => {
    const between = graph.edge(on, task).points?.slice(1, -1) ?? [];
    return between.length > 1 ? between : [];
  };
  return (
    <div className="relative" style={{ width, height }}>
      <svg aria-hidden width={width} height={height} className="fill-none stroke-muted/70">
        <marker id={arrow} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" orient="auto">
          <path d="M2,1 L7,4 L2,7" />
        </marker>
        {waiting.links.map((link) => (
          <path
            key={`${link.on} ${link.task}`}
            d={curveThrough([sideOf(link.on, 1), ...bends(link), sideOf(link.task, -1)])}
            markerEnd={`url(#${arrow})`}
          />
        ))}
      </svg>
      {waiting.tasks.map(({ key, title, status, blockedBy }) => (
        <Link
          key={key}
          href={pathsIn(workspaceId).task(key)}
          tabIndex={-1}
          title={title}
          style={{ ...BOX, left: sideOf(key, -1).x, top: centre(key).y - BOX.height / 2 }}
          className={clsx(
            "card absolute flex flex-col justify-center gap-0.5 px-2.5 text-sm shadow-xs hover:bg-hover",
            blockedBy.length > 0 ? "border-edge border-dashed" : "border-edge",
          )}
        >
          <span className="flex items-center gap-1.5 text-muted text-xs">
            {STATUS_ICONS[status]}
            {key}
            <span className="ml-auto">{blockedBy.length > 0 ? "Blocked" : STATUS_NAMES[status]}</span>
          </span>
          <span className="truncate font-medium">{title}</span>
        </Link>
      ))}
    </div>
  );
}
