package io.delaywheel.test.broker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real Pulsar cluster on loopback, each part in a JVM of its own: ZooKeeper, two bookies that both store every entry, and two
 * brokers. It has the namespace {@code public/default}, with four bundles. Processes and data go when this JVM ends.
 */
public final class LocalCluster implements AutoCloseable {
    /** How many brokers it has. They are numbered from zero. */
    public static final int BROKERS = 2;

    private static final int BOOKIES = 2;
    private static final Duration START_LIMIT = Duration.ofMinutes(3);

    /** A killed broker's topics stay its own for this long. */
    private static final Duration SESSION = Duration.ofSeconds(10);

    private final int storePort = Ports.free();
    private final List<Integer> servicePorts =
            Stream.generate(Ports::free).limit(BROKERS).toList();
    private final List<Integer> adminPorts =
            Stream.generate(Ports::free).limit(BROKERS).toList();
    private final List<Part> parts = new ArrayList<>();
    private final List<Part> brokers = new ArrayList<>();

    private static final class Part {
        final BrokerHome home = new BrokerHome();
        final List<String> command;

        @Nullable
        Process process;

        Part(String... command) throws IOException {
            this.command = List.of(command);
        }

        Process launch() throws IOException, InterruptedException {
            List<String> options = new ArrayList<>(LocalBroker.JVM_OPTIONS);
            options.addAll(List.of("-XX:+UseSerialGC", "-Dzookeeper.jmx.log4j.disable=true"));
            process = home.launch(null, options, "PartMain", command);
            return process;
        }

        void await(BooleanSupplier ready) throws IOException, InterruptedException {
            long untilNs = System.nanoTime() + START_LIMIT.toNanos();
            while (!ready.getAsBoolean()) {
                if (requireNonNull(process).waitFor(200, TimeUnit.MILLISECONDS) || System.nanoTime() - untilNs > 0) {
                    throw new IOException(
                            command.get(0) + " did not start. Its log ends:\n" + Logs.tail(home.logFile()));
                }
            }
        }

        void kill() {
            if (process != null) {
                process.destroyForcibly().onExit().join();
            }
        }
    }

    /** The port that a broker takes for clients. It is known before the start. */
    public int servicePort(int broker) {
        return servicePorts.get(broker);
    }

    /** The address of a broker's admin API. */
    public String adminUrl(int broker) {
        return "http://127.0.0.1:" + adminPorts.get(broker);
    }

    /** The output of each broker that was started. */
    public List<Path> logFiles() {
        return brokers.stream().map(broker -> broker.home.logFile()).toList();
    }

    /**
     * Starts all parts, and returns when both brokers serve.
     *
     * @param settings gives each broker further keys of {@code broker.conf}
     */
    public void start(IntFunction<Map<String, String>> settings) throws IOException, InterruptedException {
        startStore();
        Map<Part, Integer> bookies = new HashMap<>();
        for (int i = 0; i < BOOKIES; i++) {
            int port = Ports.free();
            Part bookie = add("org.apache.bookkeeper.server.Main", "-c", "broker.conf");
            bookie.home.configure(Map.of(
                    "zkServers",
                    "127.0.0.1:" + storePort,
                    "bookiePort",
                    Integer.toString(port),
                    "journalSyncData",
                    "true",
                    "journalDirectories",
                    "journal",
                    "ledgerDirectories",
                    "ledgers",
                    "zkTimeout",
                    "30000"));
            bookie.launch();
            bookies.put(bookie, port);
        }
        for (Map.Entry<Part, Integer> bookie : bookies.entrySet()) {
            bookie.getKey().await(() -> listens(bookie.getValue()));
        }
        for (int i = 0; i < BROKERS; i++) {
            Part broker = add("org.apache.pulsar.PulsarBrokerStarter", "-c", "broker.conf");
            broker.home.configure(brokerSettings(i, settings.apply(i)));
            brokers.add(broker);
            broker.launch();
        }
        for (int i = 0; i < BROKERS; i++) {
            awaitBroker(i);
        }
    }

    private void startStore() throws IOException, InterruptedException {
        Part store = add("org.apache.zookeeper.server.ZooKeeperServerMain", "zoo.cfg");
        store.home.write(
                "zoo.cfg",
                "tickTime=2000\ndataDir=./data\nadmin.enableServer=false\nclientPortAddress=127.0.0.1\nclientPort="
                        + storePort);
        store.launch();
        store.await(() -> listens(storePort));
        Part setUp = add(
                "org.apache.pulsar.PulsarClusterMetadataSetup",
                "--cluster",
                "standalone",
                "--metadata-store",
                storeUrl(),
                "--configuration-metadata-store",
                storeUrl(),
                "--web-service-url",
                adminUrl(0),
                "--broker-service-url",
                "pulsar://127.0.0.1:" + servicePort(0),
                "--default-namespace-bundle-number",
                "4");
        Process settingUp = setUp.launch();
        if (!settingUp.waitFor(START_LIMIT.toSeconds(), TimeUnit.SECONDS) || settingUp.exitValue() != 0) {
            throw new IOException("The cluster's metadata could not be set up:\n" + Logs.tail(setUp.home.logFile()));
        }
    }

    private Map<String, String> brokerSettings(int broker, Map<String, String> further) {
        Map<String, String> all = new HashMap<>();
        all.put("metadataStoreUrl", storeUrl());
        all.put("metadataStoreSessionTimeoutMillis", Long.toString(SESSION.toMillis()));
        all.put("brokerServicePort", Integer.toString(servicePort(broker)));
        all.put("webServicePort", Integer.toString(adminPorts.get(broker)));
        all.put("loadBalancerEnabled", "true");
        all.put("loadManagerClassName", "org.apache.pulsar.broker.loadbalance.impl.ModularLoadManagerImpl");
        all.put("loadBalancerAutoBundleSplitEnabled", "false");
        all.put("defaultNumberOfNamespaceBundles", "4");
        Stream.of("EnsembleSize", "WriteQuorum", "AckQuorum")
                .forEach(size -> all.put("managedLedgerDefault" + size, Integer.toString(BOOKIES)));
        all.putAll(further);
        return all;
    }

    private String storeUrl() {
        return "zk:127.0.0.1:" + storePort;
    }

    private Part add(String... command) throws IOException {
        Part part = new Part(command);
        parts.add(part);
        return part;
    }

    /** Ends a broker as {@code kill -9} does, and starts it again once the other may have taken its topics. */
    public void killAndRestart(int broker) throws IOException, InterruptedException {
        brokers.get(broker).kill();
        Thread.sleep(SESSION.plusSeconds(3).toMillis());
        brokers.get(broker).launch();
        awaitBroker(broker);
    }

    private void awaitBroker(int broker) throws IOException, InterruptedException {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        HttpRequest request = HttpRequest.newBuilder(URI.create(adminUrl(broker) + "/admin/v2/brokers/ready"))
                .timeout(Duration.ofSeconds(10))
                .build();
        brokers.get(broker)
                .await(() -> http.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                        .handle((response, failure) -> failure == null && response.statusCode() == 200)
                        .join());
    }

    private static boolean listens(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    /** Kills all parts and removes their data. */
    @Override
    public void close() throws IOException {
        parts.forEach(Part::kill);
        try {
            for (Part part : parts) {
                part.home.remove();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
