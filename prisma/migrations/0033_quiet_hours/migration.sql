-- AlterTable
ALTER TABLE "users" ADD COLUMN     "quiet_hours" JSONB;
