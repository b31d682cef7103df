package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.app.Parallel;
import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Three applications, with their databases and brokers. */
final class Cluster implements AutoCloseable {
    static final String EXACTLY_ONCE_NAMESPACE = "public/once";

    private static final int NODES = 3;

    final List<DatabaseServer> servers;
    final List<Database> databases;
    final Brokers brokers;
    final List<Node> nodes = new ArrayList<>();
    private final SetUp setUp;
    private final Rollout rollout;
    private final Path logs;

    Cluster(SetUp setUp, List<DatabaseServer> servers, Rollout rollout, Path logs) {
        this.setUp = setUp;
        this.servers = servers;
        this.databases = servers.stream().map(DatabaseServer::create).toList();
        this.brokers = new Brokers(setUp == SetUp.CLUSTER);
        this.rollout = rollout;
        this.logs = logs;
    }

    void start(Topics topics) throws IOException, InterruptedException, ExecutionException {
        for (int i = 1; i <= NODES; i++) {
            nodes.add(new Node(
                    "node" + i, databases.stream().map(Database::url).toList(), brokers.servicePorts(), rollout, logs));
        }
        brokers.start(nodes);
        BrokerAdmin admin = brokers.admin();
        admin.createDeduplicatedNamespace(EXACTLY_ONCE_NAMESPACE);
        for (String topic : topics.busy()) {
            admin.createPartitioned(topic, Topics.PARTITIONS);
        }
        if (setUp == SetUp.CLUSTER) {
            IntakeWorkload.createTopics(admin);
        }
        // As in an upgrade, the release makes the tables and is at work when the checkout migrates them.
        int early = rollout.isMixed() ? 1 : 0;
        if (rollout.isMixed()) {
            nodes.get(0).start();
        }
        Parallel.run(NODES, NODES - early, index -> nodes.get(early + index).start());
    }

    /** The first database, which no outage of a tenant's strikes. */
    Database database() {
        return databases.get(0);
    }

    long storedMessages() {
        return databases.stream()
                .mapToLong(database -> database.rows("delay_message"))
                .sum();
    }

    /** Their topics keep what is published before the consumers have subscribed. */
    void revive(Topics topics) throws IOException {
        for (String namespace : topics.deadNamespaces()) {
            brokers.admin().createRetainingNamespace(namespace, Topics.isExactlyOnce(namespace));
        }
    }

    @Override
    public void close() throws IOException {
        try (brokers) {
            for (Node node : nodes) {
                node.close();
            }
            brokers.saveLogs(logs);
        } finally {
            databases.forEach(Database::close);
        }
    }
}
