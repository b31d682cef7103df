package io.delaywheel.benchmarks.faults;

import io.delaywheel.EngineSettings;
import io.delaywheel.benchmarks.rig.Link;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.ServerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * Strikes with a sequence of faults at even intervals of the workload's progress. Faults overlap: one waits only until its own target is healed,
 * and for the rule that one application process is always left running.
 */
final class Nemesis {

    private static final long LEASE_MILLIS = EngineSettings.DEFAULTS.lease().toMillis();
    private static final long WATCH_MILLIS = 60_000;
    private static final long OUTAGE_MILLIS = 30_000;
    private static final long FLOW_WAIT_MILLIS = 20_000;
    private static final Executor OWN_THREAD = work -> Processes.daemon("fault", work);

    /** A fault, from its strike to its healing. */
    record Strike(Fault fault, String target, long startMillis, long endMillis) {

        /** Whether it can keep the other instances from taking a node's shards. */
        boolean hinders(Takeover takeover) {
            boolean ownCause = fault == takeover.fault() && target.equals(takeover.instance());
            boolean relevant = target.contains("database") || fault == Fault.KILL || fault == Fault.FREEZE;
            return !ownCause && relevant && startMillis < takeover.endMillis() && endMillis > takeover.startMillis();
        }
    }

    /** The time from the strike at an instance until all its shards had other owners. */
    record Takeover(Fault fault, String instance, long startMillis, long endMillis) {}

    private interface Action {
        void run() throws IOException;
    }

    final List<Strike> strikes = new CopyOnWriteArrayList<>();
    final List<Takeover> takeovers = new CopyOnWriteArrayList<>();
    final List<Holdup> holdups = new CopyOnWriteArrayList<>();

    final AtomicInteger bundlesMoved = new AtomicInteger();

    private final Cluster cluster;
    private final Topics topics;
    private final IntSupplier arrivals;
    private final Consumer<String> log;
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean frozeBefore = new AtomicBoolean();
    private final Semaphore processes;

    Nemesis(Cluster cluster, Topics topics, IntSupplier arrivals, Consumer<String> log) {
        this.arrivals = arrivals;
        this.cluster = cluster;
        this.topics = topics;
        this.log = log;
        this.processes = new Semaphore(cluster.nodes.size() - 1, true);
    }

    /**
     * Completes when every fault has struck and is healed, or as soon as one cannot be.
     *
     * @param progress how much of the workload is done, from 0 to 1
     */
    CompletableFuture<Void> start(List<Fault> faults, DoubleSupplier progress, Random random) {
        CompletableFuture<Void> over = new CompletableFuture<>();
        List<CompletableFuture<?>> all = new ArrayList<>();
        for (Fault fault : faults) {
            double share = (all.size() + 1.0) / (faults.size() + 1);
            Random own = new Random(random.nextLong());
            all.add(CompletableFuture.runAsync(
                            () -> strike(fault, () -> progress.getAsDouble() >= share, own), OWN_THREAD)
                    .exceptionally(failure -> {
                        over.completeExceptionally(failure);
                        return null;
                    }));
        }
        var unused = CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> over.complete(null));
        return over;
    }

    private void strike(Fault fault, BooleanSupplier isTime, Random random) {
        while (!isTime.getAsBoolean()) {
            Processes.sleep(200);
        }
        try {
            switch (fault) {
                case KILL, FREEZE, RESTART -> hitProcess(fault, random);
                case CUT, STALL, DELAY -> hitLinks(fault, random);
                case DATABASE_RESTART -> hitServer(fault, "database", () -> restartDatabase(random));
                case PROMOTE -> hitServer(fault, "database", cluster.servers.get(0)::promoteStandby);
                case DATABASE_OUTAGE -> hitServer(fault, "last database", this::stopLastDatabase);
                case BROKER_KILL ->
                    hitServer(fault, "broker", () -> cluster.brokers.killOwnerOf(busyPartition(random)));
                case BUNDLE_MOVE ->
                    hitServer(
                            fault,
                            "broker",
                            () -> bundlesMoved.addAndGet(cluster.brokers.moveBundleOf(busyPartition(random)) ? 1 : 0));
                case UNLOAD -> hitServer(fault, "broker", () -> unload(random));
            }
        } catch (IOException e) {
            throw new CompletionException("The fault " + fault.label() + " could not be made or healed.", e);
        }
    }

    private void hitServer(Fault fault, String server, Action action) throws IOException {
        reserve(List.of(server), Function.identity());
        logged(fault, server, action);
        // Without this, one outage could follow another with nothing under way to be hit.
        int before = arrivals.getAsInt();
        long deadline = System.currentTimeMillis() + FLOW_WAIT_MILLIS;
        while (arrivals.getAsInt() == before && System.currentTimeMillis() < deadline) {
            Processes.sleep(100);
        }
        busy.remove(server);
    }

    private void restartDatabase(Random random) throws IOException {
        ServerProcess server = cluster.servers.get(0).process().orElseThrow();
        server.crash();
        Processes.sleep(random.nextLong(2_000));
        server.start();
    }

    private void stopLastDatabase() throws IOException {
        ServerProcess server =
                cluster.servers.get(cluster.servers.size() - 1).process().orElseThrow();
        server.crash();
        Processes.sleep(OUTAGE_MILLIS);
        server.start();
    }

    private String busyPartition(Random random) {
        return topics.partitions(topics.busy().get(random.nextInt(Topics.BUSY))).get(random.nextInt(Topics.PARTITIONS));
    }

    private void unload(Random random) throws IOException {
        cluster.brokers
                .admin()
                .unload(topics.live().get(random.nextInt(topics.live().size())));
    }

    private void hitLinks(Fault fault, Random random) throws IOException {
        Node node = reserve(shuffledNodes(random), candidate -> candidate.name + " links");
        int which = random.nextInt(3);
        List<Link> links = List.of(
                        node.toDatabases,
                        node.toBrokers,
                        Stream.concat(node.toDatabases.stream(), node.toBrokers.stream())
                                .toList())
                .get(which);
        String target = node.name + " to "
                + List.of("database", "broker", "database and broker").get(which);
        logged(fault, target, () -> {
            for (Link link : links) {
                switch (fault) {
                    case CUT -> link.cut();
                    case STALL -> link.stall();
                    default -> link.delay(random.nextLong(10, 300));
                }
            }
            Processes.sleep(length(random, random.nextInt(4) == 0));
            if (fault == Fault.STALL && links.containsAll(node.toBrokers)) {
                holdups.add(Holdup.stall(node.name, System.currentTimeMillis()));
            }
            links.forEach(Link::heal);
        });
        busy.remove(node.name + " links");
    }

    private static long length(Random random, boolean pastLease) {
        return pastLease ? LEASE_MILLIS + random.nextLong(2_000, 4_000) : random.nextLong(300, LEASE_MILLIS / 2);
    }

    private void hitProcess(Fault fault, Random random) throws IOException {
        processes.acquireUninterruptibly();
        Node node = reserve(shuffledNodes(random), candidate -> candidate.name);
        Node.Instance instance = Objects.requireNonNull(node.instance());
        try (Leases leases =
                new Leases(cluster.database().url(), instance.process().handle().pid())) {
            CompletableFuture<Long> watchEnd = new CompletableFuture<>();
            CompletableFuture<Void> watch =
                    CompletableFuture.runAsync(() -> watch(fault, instance, leases, watchEnd), OWN_THREAD);
            logged(fault, instance.name(), () -> {
                if (fault == Fault.FREEZE) {
                    freeze(instance, length(random, !frozeBefore.getAndSet(true) || random.nextInt(4) > 0));
                } else {
                    replace(fault, node, instance, random);
                }
            });
            watchEnd.complete(System.currentTimeMillis() + (fault == Fault.FREEZE ? 0 : WATCH_MILLIS));
            busy.remove(node.name);
            processes.release();
            watch.join();
        }
    }

    private void freeze(Node.Instance instance, long millis) {
        long start = System.currentTimeMillis();
        Processes.signal(instance.process().handle(), "STOP");
        Processes.sleep(millis);
        Processes.signal(instance.process().handle(), "CONT");
        if (millis > LEASE_MILLIS) {
            holdups.add(Holdup.freeze(instance.name(), start, System.currentTimeMillis()));
        }
    }

    private static void replace(Fault fault, Node node, Node.Instance instance, Random random) throws IOException {
        node.retire();
        if (fault == Fault.KILL) {
            instance.process().kill();
            Processes.sleep(random.nextLong(3_000));
        } else {
            instance.process().close();
        }
        node.start();
    }

    private void watch(Fault fault, Node.Instance instance, Leases leases, CompletableFuture<Long> watchEnd) {
        long start = System.currentTimeMillis();
        leases.awaitMoved(() -> System.currentTimeMillis() < watchEnd.getNow(Long.MAX_VALUE))
                .ifPresent(end -> {
                    takeovers.add(new Takeover(fault, instance.name(), start, end));
                    log.accept("the shards of " + instance.name() + " moved in " + (end - start) + " ms");
                });
        if (fault != Fault.FREEZE && leases.stillHeld()) {
            throw new IllegalStateException("Nobody took the shards of " + instance.name() + ".");
        }
    }

    private List<Node> shuffledNodes(Random random) {
        List<Node> nodes = new ArrayList<>(cluster.nodes);
        Collections.shuffle(nodes, random);
        return nodes;
    }

    /** Waits for the first candidate that no other fault holds. */
    private <T> T reserve(List<T> candidates, Function<T, String> name) {
        while (true) {
            for (T candidate : candidates) {
                if (busy.add(name.apply(candidate))) {
                    return candidate;
                }
            }
            Processes.sleep(50);
        }
    }

    private void logged(Fault fault, String target, Action action) throws IOException {
        long start = System.currentTimeMillis();
        log.accept(fault.label() + " " + target);
        action.run();
        strikes.add(new Strike(fault, target, start, System.currentTimeMillis()));
        log.accept("healed " + fault.label() + " " + target);
    }
}
