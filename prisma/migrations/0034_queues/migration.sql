-- CreateTable
CREATE TABLE "queues" (
    "computer_id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "state" JSONB NOT NULL,
    "told" TEXT[],
    "summed_up_at" TIMESTAMPTZ(3),
    "changed_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "queues_pkey" PRIMARY KEY ("computer_id")
);

-- CreateIndex
CREATE UNIQUE INDEX "queues_user_id_computer_id_key" ON "queues"("user_id", "computer_id");

-- AddForeignKey
ALTER TABLE "queues" ADD CONSTRAINT "queues_user_id_computer_id_fkey" FOREIGN KEY ("user_id", "computer_id") REFERENCES "computers"("user_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

CALL isolate_by_person('queues');
