package io.delaywheel.benchmarks.scenario;

import java.time.Duration;

/** A step that outlasted {@code bench.limit}. It ends its scenario, whose figures so far are kept. */
final class Unfinished extends RuntimeException {

    private static final long serialVersionUID = 1;

    Unfinished(String step, Duration limit) {
        super(step + " did not finish in " + limit.toSeconds() + " s");
    }
}
