package io.delaywheel.benchmarks.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The checker's counts, with the first few cases of each broken promise. */
final class Verdict {

    private static final int EXAMPLES = 5;

    private final Map<Finding, Long> counts = new EnumMap<>(Finding.class);
    private final List<String> examples = new ArrayList<>();

    void add(Finding finding, Supplier<String> evidence) {
        if (counts.merge(finding, 1L, Long::sum) <= EXAMPLES && finding.breaksAPromise()) {
            examples.add(finding.text + ":" + evidence.get());
        }
    }

    /** Holds only the findings that occurred. */
    Map<Finding, Long> counts() {
        return Collections.unmodifiableMap(counts);
    }

    List<String> examples() {
        return List.copyOf(examples);
    }

    boolean promisesHeld() {
        return counts.keySet().stream().noneMatch(Finding::breaksAPromise);
    }
}
