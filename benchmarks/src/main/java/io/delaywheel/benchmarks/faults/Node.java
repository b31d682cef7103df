package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Link;
import io.delaywheel.benchmarks.rig.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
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
     * @param slots a permit for each transaction that it may still be given
     */
    record Instance(String name, Version version, Child<Application> process, Semaphore slots) {}

    final String name;
    final Link toDatabase;
    final Link toBroker;
    private final String databaseUrl;
    private final Rollout rollout;
    private final Path logs;
    private volatile @Nullable Instance instance;
    private int starts;

    Node(String name, String jdbcUrl, int brokerPort, Rollout rollout, Path logs) throws IOException {
        this.name = name;
        this.rollout = rollout;
        this.logs = logs;
        toDatabase = Link.toDatabase(jdbcUrl);
        toBroker = new Link("127.0.0.1", brokerPort);
        databaseUrl = toDatabase.reroute(jdbcUrl);
        // A frozen process would not notice that this one has ended.
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /** Returns when the new process delivers, for which it needs the database. */
    void start() throws IOException {
        String label = name + "." + ++starts;
        List<String> arguments = List.of(label, databaseUrl, "pulsar://" + toBroker.address(), name);
        Version version = rollout.next(name, label);
        Path log = logs.resolve(label + "-" + version.label() + ".log");
        Child<Application> process = new Child<>(version, Application.class, JVM_OPTIONS, arguments, log);
        version.confirm(process);
        instance = new Instance(label, version, process, new Semaphore(OPEN_TRANSACTIONS));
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
        toDatabase.close();
        toBroker.close();
    }
}
