/**
 * For servers and test workers. They end before V8's optimising compilers have paid for themselves, and those
 * take nearly a fifth of the suite's processor time. Any flag slows Node's start, so the relay's commands get none.
 */
export const WITHOUT_OPTIMISING = ["--liftoff-only", "--no-opt"];
