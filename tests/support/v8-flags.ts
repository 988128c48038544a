// Most processes of a test end before V8's optimising compilers have paid for themselves, which would take nearly a
// fifth of the suite's processor time. Any flag slows Node's own start, so the relay's commands get none.
// The fault run and the benchmark use none of these, since they must see V8 as production has it.

/** For the cloud's short commands. A backup's key is derived in JavaScript, which is many times slower unoptimised. */
export const WITHOUT_OPTIMISING_WASM = ["--liftoff-only"];

/** For servers and the runners' workers. */
export const WITHOUT_OPTIMISING = [...WITHOUT_OPTIMISING_WASM, "--no-opt"];

/** For Chromium, whose V8 has a second optimiser. */
export const PAGES_WITHOUT_OPTIMISING = "--js-flags=--no-opt --no-maglev";
