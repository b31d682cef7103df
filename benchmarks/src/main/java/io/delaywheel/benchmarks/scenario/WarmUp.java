package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.rig.Child;
import java.io.IOException;
import java.time.Duration;

/** One rule for every system: untimed rounds of the work that will be timed, until the compilers have gone quiet. */
final class WarmUp {

    /** Of one core, for the compilers of application, broker and consumer together. */
    private static final double QUIET_SHARE = 0.05;

    private static final int LONGEST_MILLIS = 30_000;

    private WarmUp() {}

    static void untilCompiled(Bench bench, Child<?> app, Bench.Step round) throws IOException {
        bench.say("warming up");
        long deadline = System.currentTimeMillis() + bench.warmUpScaled(LONGEST_MILLIS, 0);
        double share;
        do {
            Duration before = CpuMeter.compilerTime(bench, app);
            long start = System.nanoTime();
            round.run();
            double compiled =
                    (double) CpuMeter.compilerTime(bench, app).minus(before).toNanos();
            // Where compilers cannot be watched, their time stays zero and the warm-up takes its full length.
            share = before.isZero() ? 1 : compiled / (System.nanoTime() - start);
        } while (share > QUIET_SHARE && System.currentTimeMillis() < deadline);
    }
}
