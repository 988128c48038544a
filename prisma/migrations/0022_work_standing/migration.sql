-- CreateEnum
CREATE TYPE "work_state" AS ENUM ('unmerged', 'conflicting', 'pushed', 'merged');

-- CreateEnum
CREATE TYPE "worktree_state" AS ENUM ('present', 'replaceable', 'gone');

-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "work_state" "work_state",
ADD COLUMN     "worktree_state" "worktree_state";
