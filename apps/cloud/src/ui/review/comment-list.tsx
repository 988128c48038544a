"use client";
/** Line comments away from their lines. */
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../kit/button.tsx";
import { describePlace, type LineComment, placeKey, remarkOn } from "./comments.ts";

interface CommentListProps {
  label: string;
  comments: readonly LineComment[];
  onRemove(comment: LineComment): void;
}

export function CommentList({ label, comments, onRemove }: CommentListProps): ReactNode {
  if (comments.length === 0) return null;
  return (
    <div className="space-y-1.5">
      <p className="font-medium">{label}</p>
      <ul aria-label={label} className="card divide-y">
        {comments.map((comment) => (
          <li key={placeKey(comment)} className="flex items-start gap-2 py-2 pr-1.5 pl-3">
            <div className="min-w-0 flex-1">
              <p className="font-mono text-muted text-xs">{describePlace(comment)}</p>
              <p className="whitespace-pre-wrap">{comment.text}</p>
              <p className="text-muted text-xs empty:hidden">{remarkOn(comment)}</p>
            </div>
            <IconButton
              label={`Delete the comment on ${describePlace(comment)}`}
              icon={<Trash2 />}
              onClick={() => onRemove(comment)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
