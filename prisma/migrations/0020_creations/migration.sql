-- CreateTable
CREATE TABLE "creations" (
    "digest" TEXT NOT NULL,
    "user_id" UUID NOT NULL,
    "sealed" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "creations_pkey" PRIMARY KEY ("digest")
);

-- CreateIndex
CREATE INDEX "creations_user_id_idx" ON "creations"("user_id");

-- CreateIndex
CREATE INDEX "creations_created_at_idx" ON "creations"("created_at");

-- AddForeignKey
ALTER TABLE "creations" ADD CONSTRAINT "creations_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CALL isolate_by_person('creations');
