package io.delaywheel.benchmarks.faults;

import static java.util.Objects.requireNonNull;

import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import io.delaywheel.test.broker.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The Pulsar of a run: one standalone broker, or a cluster. Journals are synced in both. */
final class Brokers implements AutoCloseable {
    private final LocalBroker.Builder builder = LocalBroker.builder();
    private final @Nullable LocalCluster cluster;
    private @Nullable LocalBroker standalone;

    Brokers(boolean clustered) {
        this.cluster = clustered ? new LocalCluster() : null;
    }

    List<Integer> servicePorts() {
        return cluster == null
                ? List.of(builder.servicePort())
                : IntStream.range(0, LocalCluster.BROKERS)
                        .mapToObj(cluster::servicePort)
                        .toList();
    }

    /** A look-up answers with the address of the client's listener, so each client stays on its own link. */
    void start(List<Node> nodes) throws IOException, InterruptedException {
        IntFunction<Map<String, String>> settings = broker -> Map.of(
                "advertisedListeners",
                "direct:pulsar://127.0.0.1:" + servicePorts().get(broker)
                        + nodes.stream()
                                .map(node -> "," + node.name + ":pulsar://"
                                        + node.toBrokers.get(broker).address())
                                .collect(Collectors.joining()),
                "internalListenerName",
                "direct",
                "journalSyncData",
                "true",
                "brokerDeleteInactiveTopicsEnabled",
                "false");
        if (cluster == null) {
            settings.apply(0).forEach(builder::setting);
            standalone = builder.start();
            return;
        }
        String filters = EntryFilters.directory().toString();
        cluster.start(broker -> {
            Map<String, String> all = new HashMap<>(settings.apply(broker));
            all.putAll(Map.of("entryFilterNames", "delaywheel", "entryFiltersDirectory", filters));
            return all;
        });
    }

    String serviceUrl() {
        return servicePorts().stream()
                .map(port -> "127.0.0.1:" + port)
                .collect(Collectors.joining(",", "pulsar://", ""));
    }

    BrokerAdmin admin() {
        return cluster == null ? new BrokerAdmin(requireNonNull(standalone)) : new BrokerAdmin(cluster.adminUrl(0));
    }

    /** Kills the broker that owns a partition, and returns when it serves again. */
    void killOwnerOf(String partition) throws IOException {
        if (cluster == null) {
            requireNonNull(standalone).kill();
            standalone.start();
            return;
        }
        try {
            cluster.killAndRestart(ownerOf(partition));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("Interrupted while a broker was down", e);
        }
    }

    /** Hands a partition's bundle to the other broker, and tells whether that has it then. */
    boolean moveBundleOf(String partition) throws IOException {
        int other = (ownerOf(partition) + 1) % LocalCluster.BROKERS;
        admin().moveBundle(partition, requireNonNull(cluster).adminUrl(other));
        return ownerOf(partition) == other;
    }

    /** While a bundle changes hands, nobody owns it. */
    private int ownerOf(String partition) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return admin().ownerOf(partition).equals(requireNonNull(cluster).adminUrl(0)) ? 0 : 1;
            } catch (IOException e) {
                if (attempt == 60) {
                    throw e;
                }
                Processes.sleep(500);
            }
        }
    }

    void saveLogs(Path directory) throws IOException {
        if (standalone != null) {
            Files.copy(standalone.logFile(), directory.resolve("broker.log"), StandardCopyOption.REPLACE_EXISTING);
        }
        for (int i = 0; cluster != null && i < cluster.logFiles().size(); i++) {
            Files.copy(
                    cluster.logFiles().get(i),
                    directory.resolve("broker" + (i + 1) + ".log"),
                    StandardCopyOption.REPLACE_EXISTING);
        }
    }

    @Override
    public void close() throws IOException {
        if (cluster != null) {
            cluster.close();
        } else if (standalone != null) {
            standalone.close();
        }
    }
}
