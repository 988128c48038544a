-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "conflicts_with" UUID[] DEFAULT ARRAY[]::UUID[];
