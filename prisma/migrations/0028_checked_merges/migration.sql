-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "checked_merge" JSONB;
