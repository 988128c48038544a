-- CreateEnum
CREATE TYPE "effort" AS ENUM ('off', 'none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra');

-- AlterTable
ALTER TABLE "projects" ADD COLUMN     "effort" "effort",
ADD COLUMN     "model" TEXT;

-- AlterTable
ALTER TABLE "reports" ADD COLUMN     "outdated" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "effort" "effort",
ADD COLUMN     "model" TEXT,
ADD COLUMN     "wording_digest" TEXT;

-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "effort" "effort",
ADD COLUMN     "model" TEXT;
