-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "base" TEXT;

-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "base" TEXT;
