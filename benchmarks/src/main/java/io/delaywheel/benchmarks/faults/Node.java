package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Link;
import io.delaywheel.benchmarks.rig.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A place in the cluster, with its own links to the servers, where one application process after another runs. */
final class Node implements AutoCloseable {

    /** With the engine's three, these fit into the pool. */
    private static final int OPEN_TRANSACTIONS = 6;

    /** The quickest start, since a run starts dozens. */
    private static final List<String> JVM_OPTIONS =
            List.of("-Xms128m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

    /**
     * One process.
     *
     * @param slots for each database, a permit for each transaction that it may still be given
     */
    record Instance(String name, Version version, Child<Application> process, List<Semaphore> slots) {}

    final String name;
    final List<Link> toDatabases = new ArrayList<>();
    final List<Link> toBrokers = new ArrayList<>();
    private final List<String> databaseUrls = new ArrayList<>();
    private final Rollout rollout;
    private final Path logs;
    private volatile @Nullable Instance instance;
    private int starts;

    Node(String name, List<String> jdbcUrls, List<Integer> brokerPorts, Rollout rollout, Path logs) throws IOException {
        this.name = name;
        this.rollout = rollout;
        this.logs = logs;
        for (String url : jdbcUrls) {
            Link link = Link.toDatabase(url);
            toDatabases.add(link);
            databaseUrls.add(link.reroute(url));
        }
        for (int port : brokerPorts) {
            toBrokers.add(new Link("127.0.0.1", port));
        }
        // A frozen process would not notice that this one has ended.
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /** Returns when the new process delivers, for which it needs the database. */
    void start() throws IOException {
        String label = name + "." + ++starts;
        Version version = rollout.next(name, label);
        List<String> arguments = List.of(
                label,
                String.join(" ", databaseUrls),
                toBrokers.stream().map(Link::address).collect(Collectors.joining(",", "pulsar://", "")),
                name,
                String.valueOf(version == Version.CHECKOUT));
        Path log = logs.resolve(label + "-" + version.label() + ".log");
        Child<Application> process = new Child<>(version, Application.class, JVM_OPTIONS, arguments, log);
        version.confirm(process);
        instance = new Instance(
                label,
                version,
                process,
                databaseUrls.stream()
                        .map(url -> new Semaphore(OPEN_TRANSACTIONS))
                        .toList());
    }

    /** The running process, or null between two. */
    @Nullable
    Instance instance() {
        return instance;
    }

    /** Gives it no further work, and leaves its end to the caller. */
    void retire() {
        instance = null;
    }

    private void kill() {
        Instance last = instance;
        retire();
        if (last != null) {
            last.process().kill();
        }
    }

    @Override
    public void close() throws IOException {
        kill();
        for (List<Link> links : List.of(toDatabases, toBrokers)) {
            for (Link link : links) {
                link.close();
            }
        }
    }
}
