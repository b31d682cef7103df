package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Series of one to three seconds on the live topics. While the faults last, they are sent again, replaced, paused and cancelled. */
final class SeriesWorkload {

    private static final long STUCK_MILLIS = 120_000;

    private final List<Node> nodes;
    private final Random random;
    private final List<SeriesPlan> plans = new ArrayList<>();

    /** For each series that was cancelled, a time by which that had been committed. */
    private final Map<Integer, Long> cancelledMillis = new HashMap<>();

    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile boolean stopping;

    SeriesWorkload(List<Node> nodes, long seed) {
        this.nodes = nodes;
        this.random = new Random(seed);
    }

    void start(int count, List<String> topics) {
        for (int index = 0; index < count; index++) {
            SeriesPlan plan = new SeriesPlan(
                    index,
                    topics.get(index % topics.size()),
                    System.currentTimeMillis() + 2_000,
                    1_000 + random.nextInt(2_000),
                    null);
            plans.add(plan);
            commit(new SeriesCall(SeriesCall.Verb.SEND, plan, 0));
        }
        Processes.daemon("series", () -> {
            try {
                while (!stopping && count > 0) {
                    change(plans.get(random.nextInt(count)));
                    Processes.sleep(100);
                }
                stopped.complete(true);
            } catch (RuntimeException e) {
                stopped.completeExceptionally(e);
            }
        });
    }

    private void change(SeriesPlan plan) {
        int choice = random.nextInt(10);
        if (cancelledMillis.containsKey(plan.index())) {
            return;
        }
        if (choice == 0 && plan.index() % 4 == 0) {
            commit(new SeriesCall(SeriesCall.Verb.CANCEL, plan, 0));
            cancelledMillis.put(plan.index(), System.currentTimeMillis());
        } else if (choice < 3) {
            commit(new SeriesCall(SeriesCall.Verb.PAUSE, plan, 0));
            Processes.sleep(random.nextInt(1_500));
            commit(new SeriesCall(SeriesCall.Verb.RESUME, plan, 0));
        } else {
            commit(new SeriesCall(SeriesCall.Verb.SEND, plan, random.nextInt(2)));
        }
    }

    /** Gives each series that is left an end, a few times ahead. */
    void finish() {
        stopping = true;
        stopped.join();
        plans.replaceAll(plan -> {
            if (cancelledMillis.containsKey(plan.index())) {
                return plan;
            }
            return commit(() ->
                            new SeriesCall(SeriesCall.Verb.SEND, plan.endingAt(System.currentTimeMillis() + 10_000), 0))
                    .plan();
        });
    }

    private void commit(SeriesCall call) {
        commit(() -> call);
    }

    /** Tries until a call has answered. */
    private SeriesCall commit(Supplier<SeriesCall> next) {
        long deadline = System.currentTimeMillis() + STUCK_MILLIS;
        for (int turn = random.nextInt(nodes.size()); System.currentTimeMillis() < deadline; turn++) {
            Node.Instance instance = nodes.get(turn % nodes.size()).instance();
            SeriesCall call = next.get();
            if (instance != null
                    && instance.version() == Version.CHECKOUT
                    && instance.process()
                            .submit(call)
                            .handle((answer, failure) -> failure == null)
                            .join()) {
                return call;
            }
            Processes.sleep(20);
        }
        throw new IllegalStateException("No application has taken " + next.get() + " for " + STUCK_MILLIS + " ms.");
    }

    void judge(List<Copy> occurrences, Set<String> withoutRepeats, Verdict verdict) {
        Map<String, List<Copy>> byKey =
                occurrences.stream().collect(Collectors.groupingBy(copy -> String.valueOf(copy.key())));
        for (SeriesPlan plan : plans) {
            SeriesChecker.check(
                    plan,
                    cancelledMillis.get(plan.index()),
                    byKey.getOrDefault(plan.label(), List.of()),
                    withoutRepeats.contains(plan.topic()),
                    verdict);
        }
    }
}
