-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "pull_request" JSONB;
