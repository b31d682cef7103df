package io.delaywheel.benchmarks.faults;

import static java.util.Objects.requireNonNull;

import io.delaywheel.benchmarks.app.Parallel;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Sample;
import io.delaywheel.benchmarks.rig.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * One run: workload and faults together, then quiet until the wheel is empty, then the check.
 *
 * @param messages how many sends must be committed
 * @param destinations how many topics there are, the dead ones included
 * @param seconds the least time over which sends and faults are spread
 * @param versions one, or the release and then the checkout
 */
record FaultRun(
        SetUp setUp,
        Mode mode,
        int messages,
        int destinations,
        int dead,
        int series,
        int faults,
        int seconds,
        long seed,
        List<Fault> kinds,
        List<Version> versions,
        Path logs) {

    private static final long STUCK_MILLIS = 60_000;

    /** Which destinations, taken in turn, are exactly-once. */
    enum Mode {
        DEFAULT("default", "public/default", "public/default"),
        EXACTLY_ONCE("exactly-once", "public/once", "public/once"),
        MIXED("mixed", "public/default", "public/once");

        final String label;
        private final String first;
        private final String second;

        Mode(String label, String first, String second) {
            this.label = label;
            this.first = first;
            this.second = second;
        }

        List<String> namespaces() {
            return List.of(first, second);
        }
    }

    Outcome run(List<DatabaseServer> servers) throws Exception {
        Topics topics = Topics.of(mode.namespaces(), destinations, dead);
        FileSystemUtils.deleteRecursively(logs);
        Files.createDirectories(logs);
        say("starting with the seed " + seed + "; logs are in " + logs);
        for (Version version : versions) {
            version.build();
        }
        Rollout rollout = new Rollout(versions);
        ScheduledExecutorService progress = Executors.newSingleThreadScheduledExecutor();
        try (Cluster cluster = new Cluster(setUp, servers, rollout, logs)) {
            cluster.start(topics);
            boolean clustered = setUp == SetUp.CLUSTER;
            try (Consumers consumers = new Consumers(cluster.brokers.serviceUrl(), topics);
                    IntakeWorkload intake = clustered ? new IntakeWorkload(cluster.brokers.serviceUrl()) : null;
                    TableWorkload table = clustered ? new TableWorkload(cluster.brokers) : null) {
                SeriesWorkload repeating = new SeriesWorkload(cluster.nodes, seed);
                repeating.start(series, topics.live());
                long start = System.currentTimeMillis();
                Random random = new Random(seed);
                int tenants = servers.size();
                List<Workload> workloads = IntStream.range(0, tenants)
                        .mapToObj(tenant -> new Workload(
                                cluster.nodes,
                                new Script(seed, topics.all(), start + seconds * 1000L, tenant, tenants)))
                        .toList();
                LongSupplier committed = () ->
                        workloads.stream().mapToLong(Workload::committedSends).sum();
                var unused = progress.scheduleAtFixedRate(
                        () -> say(committed.getAsLong() + " committed, " + consumers.count() + " arrived"),
                        10,
                        10,
                        TimeUnit.SECONDS);
                Nemesis nemesis = new Nemesis(cluster, topics, consumers::count, this::say);
                CompletableFuture<Void> over = nemesis.start(
                        Fault.deal(kinds, faults, random), () -> (double) committed.getAsLong() / messages, random);
                int each = (messages + tenants - 1) / tenants;
                Parallel.run(
                        tenants,
                        tenants,
                        tenant -> workloads.get(tenant).run(each, (double) each / seconds, () -> {
                            over.getNow(null); // throws if a fault could not be healed
                            return over.isDone();
                        }));
                if (intake != null) {
                    intake.stopSending();
                }
                repeating.finish();
                say("the faults are healed; waiting for the last messages");
                DeadSpell spell =
                        dead == 0 ? DeadSpell.NONE : endDeadSpell(cluster, topics, workloads.get(0), consumers);
                long left = awaitEmpty(cluster, consumers, 0);
                List<Call> calls = workloads.stream()
                        .flatMap(workload -> workload.calls().stream())
                        .toList();
                Map<Boolean, List<Copy>> arrived =
                        consumers.finish().stream().collect(Collectors.partitioningBy(SeriesPlan::sent));
                List<Copy> copies = requireNonNull(arrived.get(false));
                List<Copy> occurrences = requireNonNull(arrived.get(true));
                long millis = System.currentTimeMillis() - start;
                say("checking");
                Verdict verdict = Checker.check(calls, copies, withoutRepeats(topics), nemesis.holdups, spell);
                repeating.judge(occurrences, withoutRepeats(topics), verdict);
                Map<String, Long> figures = figures(copies, spell, occurrences, rollout);
                if (intake != null && table != null) {
                    intake.judge(verdict, figures);
                    table.judge(verdict, figures);
                    figures.put("bundles that went to the other broker", (long) nemesis.bundlesMoved.get());
                }
                if (tenants > 1) {
                    figures.putAll(besideOutages(nemesis.strikes, calls, copies, tenants));
                }
                judgeHistory(
                        cluster,
                        rollout,
                        calls,
                        Stream.concat(copies.stream(), occurrences.stream()).toList(),
                        verdict,
                        figures);
                return new Outcome(
                        verdict,
                        calls,
                        copies.size(),
                        figures,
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

    /** Without the release, no ending may be missing, whatever the wheel says of itself. */
    private static void judgeHistory(
            Cluster cluster,
            Rollout rollout,
            List<Call> calls,
            List<Copy> copies,
            Verdict verdict,
            Map<String, Long> figures) {
        List<HistoryChecker.Recorded> history = cluster.databases.stream()
                .flatMap(database -> HistoryChecker.read(database).stream())
                .toList();
        long sinceMillis = HistoryChecker.completeSinceMillis(cluster.database());
        Map<String, Version> instances = rollout.instances();
        HistoryChecker.check(
                history,
                rollout.isMixed() ? sinceMillis : 0,
                calls,
                copies,
                instance -> instances.get(instance) == Version.CHECKOUT,
                verdict);
        figures.put("endings in history", (long) history.size());
        figures.put(
                "arrivals from the time that history claims to be complete",
                copies.stream()
                        .filter(copy -> copy.publishedMillis() >= sinceMillis)
                        .count());
    }

    /** The live topics must empty and then deliver on time, while the dead ones' messages wait and can be cancelled. */
    private DeadSpell endDeadSpell(Cluster cluster, Topics topics, Workload workload, Consumers consumers)
            throws IOException {
        long stranded = topics.stranded(cluster.database());
        awaitEmpty(cluster, consumers, stranded);
        long calm = System.currentTimeMillis();
        workload.sendOneEach(topics.live());
        awaitEmpty(cluster, consumers, stranded);
        Set<String> refused = Set.copyOf(topics.dead());
        workload.cancelSome(refused);
        DeadSpell spell = new DeadSpell(refused, calm, System.currentTimeMillis());
        say("the dead topics come alive, with " + topics.stranded(cluster.database()) + " of " + stranded
                + " not cancelled");
        cluster.revive(topics);
        consumers.subscribe(topics.dead());
        return spell;
    }

    private Map<String, Long> figures(List<Copy> copies, DeadSpell spell, List<Copy> occurrences, Rollout rollout) {
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("destinations", (long) destinations);
        figures.put(
                "destinations that got messages",
                copies.stream().map(Copy::topic).distinct().count());
        if (dead > 0) {
            figures.put("destinations that were dead until the end", (long) dead);
            figures.put(
                    "arrivals at those",
                    copies.stream()
                            .filter(copy -> spell.topics().contains(copy.topic()))
                            .count());
            figures.put(
                    "longest lateness beside them after the faults, in ms",
                    spell.calmLateness(copies).getMax());
        }
        figures.put("series", (long) series);
        figures.put("arrivals of their occurrences", (long) occurrences.size());
        if (rollout.isMixed()) {
            Map<String, Version> instances = rollout.instances();
            figures.put(
                    "of those, published by the release",
                    occurrences.stream()
                            .filter(copy -> instances.get(copy.instance()) == Version.RELEASE)
                            .count());
        }
        return figures;
    }

    /** What the other tenants' messages met that fell due while the last database was down. */
    private static Map<String, Long> besideOutages(
            List<Nemesis.Strike> strikes, List<Call> calls, List<Copy> copies, int tenants) {
        List<Nemesis.Strike> outages = strikes.stream()
                .filter(strike -> strike.fault() == Fault.DATABASE_OUTAGE)
                .toList();
        Map<Integer, Long> settledMillis = calls.stream()
                .collect(Collectors.toMap(
                        call -> call.operation().number(),
                        call -> call.attempt().endMillis(),
                        Math::max));
        List<Long> lateness = copies.stream()
                .filter(copy -> copy.number() % tenants < tenants - 1)
                .filter(copy -> outages.stream()
                        .anyMatch(outage ->
                                copy.dueMillis() >= outage.startMillis() && copy.dueMillis() < outage.endMillis()))
                .map(copy -> copy.arrivedMillis()
                        - Math.max(copy.dueMillis(), settledMillis.getOrDefault(copy.number(), 0L)))
                .toList();
        return lateness.isEmpty()
                ? Map.of()
                : Map.of(
                        "arrivals from the other databases while one was down",
                        (long) lateness.size(),
                        "their median lateness, in ms",
                        (long) Sample.of(lateness).median());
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
    private Set<String> withoutRepeats(Topics topics) {
        boolean onlyCleanStops = kinds.equals(List.of(Fault.RESTART));
        return topics.all().stream()
                .filter(topic -> onlyCleanStops || Topics.isExactlyOnce(topic))
                .collect(Collectors.toSet());
    }

    /** Returns how many messages are still stored beyond those that must wait, which is 0 unless delivery has stopped. */
    private long awaitEmpty(Cluster cluster, Consumers consumers, long waiting) {
        long fewest = Long.MAX_VALUE;
        long deadline = 0;
        while (true) {
            long left = cluster.storedMessages() - waiting;
            if (left < fewest) {
                fewest = left;
                deadline = System.currentTimeMillis() + STUCK_MILLIS;
            }
            if (left <= 0 || System.currentTimeMillis() > deadline) {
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
