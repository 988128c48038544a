-- CreateEnum
CREATE TYPE "supervision" AS ENUM ('automatic', 'silent');

-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "outdated" JSONB NOT NULL DEFAULT '[]',
ADD COLUMN     "supervision" "supervision";
