package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.app.Parallel;
import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Three applications, a database and a broker with a synced journal. */
final class Cluster implements AutoCloseable {

    static final String EXACTLY_ONCE_NAMESPACE = "public/once";

    private static final int NODES = 3;

    final DatabaseServer server;
    final Database database;
    final List<Node> nodes = new ArrayList<>();
    private final Rollout rollout;
    private final Path logs;
    private @Nullable LocalBroker broker;

    Cluster(DatabaseServer server, Rollout rollout, Path logs) {
        this.server = server;
        this.database = server.create();
        this.rollout = rollout;
        this.logs = logs;
    }

    void start(Topics topics) throws IOException, InterruptedException, ExecutionException {
        LocalBroker.Builder builder = LocalBroker.builder();
        // A look-up answers with the address of the client's listener, so each client stays on its own link.
        StringBuilder listeners = new StringBuilder("direct:pulsar://127.0.0.1:" + builder.servicePort());
        for (int i = 1; i <= NODES; i++) {
            Node node = new Node("node" + i, database.url(), builder.servicePort(), rollout, logs);
            nodes.add(node);
            listeners.append("," + node.name + ":pulsar://" + node.toBroker.address());
        }
        broker = builder.setting("advertisedListeners", listeners)
                .setting("internalListenerName", "direct")
                .setting("journalSyncData", true)
                .setting("brokerDeleteInactiveTopicsEnabled", false)
                .start();
        BrokerAdmin admin = new BrokerAdmin(broker);
        admin.createDeduplicatedNamespace(EXACTLY_ONCE_NAMESPACE);
        for (String topic : topics.busy()) {
            admin.createPartitioned(topic, Topics.PARTITIONS);
        }
        // As in an upgrade, the release makes the tables and is at work when the checkout migrates them.
        int early = rollout.isMixed() ? 1 : 0;
        if (rollout.isMixed()) {
            nodes.get(0).start();
        }
        Parallel.run(NODES, NODES - early, index -> nodes.get(early + index).start());
    }

    /** Their topics keep what is published before the consumers have subscribed. */
    void revive(Topics topics) throws IOException {
        for (String namespace : topics.deadNamespaces()) {
            new BrokerAdmin(broker()).createRetainingNamespace(namespace, Topics.isExactlyOnce(namespace));
        }
    }

    LocalBroker broker() {
        if (broker == null) {
            throw new IllegalStateException("The cluster is not started.");
        }
        return broker;
    }

    @Override
    public void close() throws IOException {
        try (database;
                LocalBroker started = broker) {
            for (Node node : nodes) {
                node.close();
            }
            if (started != null) {
                Files.copy(started.logFile(), logs.resolve("broker.log"), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }
}
