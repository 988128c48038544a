-- AlterTable
ALTER TABLE "commands" ADD COLUMN     "result" JSONB;
