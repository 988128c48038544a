ALTER TABLE "sessions" ADD COLUMN "end_reason" TEXT,
  ADD COLUMN "heard_at" TIMESTAMPTZ(3),
  ADD COLUMN "heard_through" UUID;
