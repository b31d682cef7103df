package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.springframework.util.FileSystemUtils;

/**
 * One run: workload and faults together, then quiet until the wheel is empty, then the check.
 *
 * @param messages how many sends must be committed
 * @param seconds the least time over which sends and faults are spread
 * @param versions one, or the release and then the checkout
 */
record FaultRun(
        Mode mode,
        int messages,
        int faults,
        int seconds,
        long seed,
        List<Fault> kinds,
        List<Version> versions,
        Path logs) {

    private static final long STUCK_MILLIS = 60_000;

    /** Which of the two destinations are exactly-once. */
    enum Mode {
        DEFAULT("default", "public/default/first", "public/default/second"),
        EXACTLY_ONCE("exactly-once", "public/once/first", "public/once/second"),
        MIXED("mixed", "public/default/first", "public/once/second");

        final String label;
        private final String first;
        private final String second;

        Mode(String label, String first, String second) {
            this.label = label;
            this.first = first;
            this.second = second;
        }

        List<String> topics() {
            return List.of(first, second);
        }
    }

    Outcome run(DatabaseServer server) throws Exception {
        FileSystemUtils.deleteRecursively(logs);
        Files.createDirectories(logs);
        say("starting with the seed " + seed + "; logs are in " + logs);
        for (Version version : versions) {
            version.build();
        }
        Rollout rollout = new Rollout(versions);
        ScheduledExecutorService progress = Executors.newSingleThreadScheduledExecutor();
        try (Cluster cluster = new Cluster(server, rollout, logs)) {
            cluster.start(mode.topics());
            try (Consumers consumers = new Consumers(cluster.broker().serviceUrl(), mode.topics())) {
                long start = System.currentTimeMillis();
                Random random = new Random(seed);
                Workload workload =
                        new Workload(cluster.nodes, new Script(seed, mode.topics(), start + seconds * 1000L));
                var unused = progress.scheduleAtFixedRate(
                        () -> say(workload.committedSends() + " committed, " + consumers.count() + " arrived"),
                        10,
                        10,
                        TimeUnit.SECONDS);
                Nemesis nemesis = new Nemesis(cluster, mode.topics(), consumers::count, this::say);
                CompletableFuture<Void> over = nemesis.start(
                        Fault.deal(kinds, faults, random), () -> (double) workload.committedSends() / messages, random);
                workload.run(messages, (double) messages / seconds, () -> {
                    over.getNow(null); // throws if a fault could not be healed
                    return over.isDone();
                });
                long left = awaitEmpty(cluster, consumers);
                List<Call> calls = workload.calls();
                List<Copy> copies = consumers.finish();
                long millis = System.currentTimeMillis() - start;
                say("checking");
                Verdict verdict = Checker.check(calls, copies, withoutRepeats(), nemesis.holdups);
                return new Outcome(
                        verdict,
                        calls,
                        copies.size(),
                        left,
                        nemesis.strikes,
                        duringDelivery(nemesis.strikes, copies),
                        nemesis.takeovers,
                        versions.stream()
                                .map(version -> VersionShare.of(version, rollout.instances(), calls, copies))
                                .toList(),
                        millis);
            }
        } finally {
            progress.shutdownNow();
        }
    }

    /** How many faults struck within a second of an arrival, and so could meet a publish under way. */
    private static long duringDelivery(List<Nemesis.Strike> strikes, List<Copy> copies) {
        NavigableSet<Long> arrivals =
                copies.stream().map(Copy::arrivedMillis).collect(Collectors.toCollection(TreeSet::new));
        return strikes.stream()
                .filter(strike -> !arrivals.subSet(strike.startMillis() - 1_000, strike.startMillis())
                        .isEmpty())
                .count();
    }

    /** A clean stop promises no repeats, so a run with no other fault allows none. */
    private Set<String> withoutRepeats() {
        boolean onlyCleanStops = kinds.equals(List.of(Fault.RESTART));
        return mode.topics().stream()
                .filter(topic -> onlyCleanStops || topic.startsWith(Cluster.EXACTLY_ONCE_NAMESPACE))
                .collect(Collectors.toSet());
    }

    /** Returns how many messages are still stored, which is 0 unless delivery has stopped. */
    private long awaitEmpty(Cluster cluster, Consumers consumers) {
        say("the faults are healed; waiting for the last messages");
        long fewest = Long.MAX_VALUE;
        long deadline = 0;
        while (true) {
            long left = cluster.database.rows("delay_message");
            if (left < fewest) {
                fewest = left;
                deadline = System.currentTimeMillis() + STUCK_MILLIS;
            }
            if (left == 0 || System.currentTimeMillis() > deadline) {
                say(left + " stored, " + consumers.count() + " arrived");
                return left;
            }
            Processes.sleep(500);
        }
    }

    private void say(String text) {
        long now = System.currentTimeMillis();
        System.out.printf("%1$tT.%1$tL (%1$d) %2$s: %3$s%n", now, mode.label, text);
    }
}
