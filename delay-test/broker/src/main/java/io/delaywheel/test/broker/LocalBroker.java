package io.delaywheel.test.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A real Pulsar broker in a JVM of its own, on free loopback ports, with its data in a temporary directory. Process and
 * directory go when this JVM ends, even by {@code kill -9}.
 *
 * <pre>{@code
 * PulsarClient.builder().serviceUrl(LocalBroker.shared().serviceUrl()).build();
 *
 * try (LocalBroker broker = LocalBroker.builder().setting("brokerDeduplicationEnabled", "true").start()) {
 *     broker.kill();
 *     broker.start();
 * }
 * }</pre>
 *
 * <p>The broker's jars come from the local Maven repository; Maven is run to fetch any that are missing.
 */
public final class LocalBroker implements AutoCloseable {

    private static final Duration START_LIMIT = Duration.ofMinutes(3);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(30);

    /** The quickest start. A later option overrides an earlier one, so the caller's come after these. */
    static final List<String> JVM_OPTIONS = List.of(
            "-Xms256m",
            "-Xmx1g",
            "-XX:MaxDirectMemorySize=1g",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Djava.net.preferIPv4Stack=true",
            "-Dlog4j2.disableJmx=true",
            "-Dio.netty.tryReflectionSetAccessible=true",
            "-Dio.netty.leakDetection.level=disabled");

    private static @Nullable LocalBroker shared;

    private final BrokerHome home;
    private final @Nullable String version;
    private final List<String> jvmOptions = new ArrayList<>(JVM_OPTIONS);
    private final int servicePort;
    private final int adminPort;
    private final int bookiePort = Ports.free();
    private final boolean isShared;
    private volatile @Nullable Process process;
    private boolean closed;

    private LocalBroker(Builder builder, boolean isShared) throws IOException {
        this.isShared = isShared;
        version = builder.version;
        servicePort = builder.servicePort();
        adminPort = builder.adminPort();
        if (builder.jvmOptions.stream().noneMatch(option -> option.matches("-XX:\\+Use\\w+GC"))) {
            jvmOptions.add("-XX:+UseSerialGC");
        }
        jvmOptions.addAll(builder.jvmOptions);
        Map<String, String> settings = new LinkedHashMap<>(builder.settings);
        settings.put(Builder.SERVICE_PORT, Integer.toString(servicePort));
        settings.put(Builder.ADMIN_PORT, Integer.toString(adminPort));
        home = new BrokerHome();
        home.configure(settings);
    }

    /**
     * The broker of this JVM, started at the first call and running when this returns. Give each test its own topic.
     * Closing it does nothing.
     */
    public static synchronized LocalBroker shared() {
        if (shared == null) {
            shared = builder().start(true);
        }
        shared.start();
        return shared;
    }

    /** As {@link #shared()}, and shows on standard output how the start goes and where the broker listens. */
    public static LocalBroker sharedWithProgress() {
        return Progress.of(LocalBroker::shared);
    }

    /** Describes a private broker, for a test that needs its own settings or stops it. */
    public static Builder builder() {
        return new Builder();
    }

    /** Runs a broker until this process is stopped. Each argument is a setting: {@code brokerServicePort=6650}. */
    public static void main(String[] args) throws InterruptedException {
        Builder builder = builder();
        for (String argument : args) {
            String[] setting = argument.split("=", 2);
            if (setting.length != 2) {
                throw new IllegalArgumentException("Write each argument as key=value, not as: " + argument);
            }
            builder.setting(setting[0], setting[1]);
        }
        try (LocalBroker broker = builder.start()) {
            System.out.printf(
                    "Pulsar is ready: service %s admin %s pid %d log %s%n",
                    broker.serviceUrl(), broker.adminUrl(), broker.pid(), broker.logFile());
            broker.running().waitFor();
        }
    }

    /** The address for clients, such as {@code pulsar://127.0.0.1:20417}. */
    public String serviceUrl() {
        return "pulsar://127.0.0.1:" + servicePort;
    }

    /** The address of the admin API, such as {@code http://127.0.0.1:27733}. */
    public String adminUrl() {
        return "http://127.0.0.1:" + adminPort;
    }

    /** The id of the broker's process, which must be running. */
    public long pid() {
        return running().pid();
    }

    /** Whether the broker's process is alive. */
    public boolean isRunning() {
        Process current = process;
        return current != null && current.isAlive();
    }

    /** The output of every run so far: warnings and errors, or more with {@code -Dpulsar.log.level=info}. */
    public Path logFile() {
        return home.logFile();
    }

    /** Starts the broker on the same ports and data unless it is running, and returns when it is ready. */
    public synchronized void start() {
        if (closed) {
            throw new IllegalStateException("This broker is closed and its data is gone. Use stop() to keep it.");
        }
        if (isRunning()) {
            return;
        }
        try {
            Process started = home.launch(version, jvmOptions, bookiePort);
            process = started;
            awaitReady(started);
        } catch (IOException e) {
            kill();
            throw new UncheckedIOException("Cannot start the broker.", e);
        } catch (InterruptedException e) {
            kill();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while starting the broker.", e);
        }
    }

    private void awaitReady(Process started) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (!home.isReady()) {
            boolean exited = started.waitFor(20, TimeUnit.MILLISECONDS);
            if (exited || System.nanoTime() - deadline > 0) {
                kill();
                String what = exited ? "exited with " + started.exitValue() : "was not ready in " + START_LIMIT;
                throw new IllegalStateException(
                        "The broker " + what + ". Check its settings. Its log ends:\n" + Logs.tail(logFile()));
            }
        }
    }

    /** Shuts the broker down in good order, or kills it after 30 seconds. Its data stays. */
    public synchronized void stop() {
        Process current = process;
        if (current == null) {
            return;
        }
        // Process.destroy() would also close the pipe that the broker takes for our death.
        current.toHandle().destroy();
        try {
            current.waitFor(STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        kill();
    }

    /** Ends the broker as {@code kill -9} does, and returns when it is gone. Its data stays. */
    public synchronized void kill() {
        Process current = process;
        if (current != null) {
            current.destroyForcibly().onExit().join();
            process = null;
        }
    }

    /** {@link #stop()}, then {@link #start()}. */
    public synchronized void restart() {
        stop();
        start();
    }

    /** Kills a private broker and removes its data. */
    @Override
    public void close() {
        if (!isShared) {
            discard();
        }
    }

    private synchronized void discard() {
        closed = true;
        kill();
        try {
            home.remove();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot remove the broker's directory.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Process running() {
        Process current = process;
        if (current == null || !current.isAlive()) {
            throw new IllegalStateException("The broker is not running. Call start() first.");
        }
        return current;
    }

    /** The settings and JVM options of a private broker. */
    public static final class Builder {

        private static final String SERVICE_PORT = "brokerServicePort";
        private static final String ADMIN_PORT = "webServicePort";

        private final Map<String, String> settings = new LinkedHashMap<>();
        private final List<String> jvmOptions = new ArrayList<>();

        private @Nullable String version;

        private Builder() {
            String wanted = System.getProperty("delaywheel.broker.version", "");
            if (!wanted.isBlank()) {
                version(wanted);
            }
        }

        /**
         * Runs another release of Pulsar, such as {@code 4.0.7}, which Maven fetches. The system property {@code
         * delaywheel.broker.version} does so for every broker.
         */
        public Builder version(String version) {
            if (!version.matches("\\d[\\w.-]*")) {
                throw new IllegalArgumentException("Write Pulsar's version as in 4.0.7, not as: " + version);
            }
            this.version = version;
            return this;
        }

        /** Sets a key of Pulsar's {@code standalone.conf}, which holds the bookie's settings too. */
        public Builder setting(String key, Object value) {
            settings.put(
                    Objects.requireNonNull(key, "key"),
                    Objects.requireNonNull(value, "value").toString());
            return this;
        }

        /** Adds an option of the broker's JVM, such as {@code -Xmx2g}. It overrides the defaults. */
        public Builder jvmOption(String option) {
            jvmOptions.add(Objects.requireNonNull(option, "option"));
            return this;
        }

        /** Switches the optimising compiler back on: a slower start and a faster broker, for measurements. */
        public Builder fullJit() {
            return jvmOption("-XX:TieredStopAtLevel=4");
        }

        /** The port that the broker will take for clients, for a proxy that must know it before the start. */
        public int servicePort() {
            return port(SERVICE_PORT);
        }

        /** The port that the broker will take for its admin API. */
        public int adminPort() {
            return port(ADMIN_PORT);
        }

        /** Opens a port for {@code pulsar+ssl://} and returns it. The certificates are settings like any other. */
        public int tlsServicePort() {
            return port("brokerServicePortTls");
        }

        /** As {@link #tlsServicePort()}, for {@code https://}. */
        public int tlsAdminPort() {
            return port("webServicePortTls");
        }

        private int port(String key) {
            String port = settings.computeIfAbsent(key, unset -> Integer.toString(Ports.free()));
            if (!port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > 65_535) {
                throw new IllegalArgumentException(
                        key + " must be from 1 to 65535, not " + port + ". Leave it out to get a free port.");
            }
            return Integer.parseInt(port);
        }

        /** Starts the broker and returns when it is ready. */
        public LocalBroker start() {
            return start(false);
        }

        private LocalBroker start(boolean isShared) {
            LocalBroker broker;
            try {
                broker = new LocalBroker(this, isShared);
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot prepare the broker's temporary directory.", e);
            }
            try {
                broker.start();
                return broker;
            } catch (RuntimeException e) {
                broker.discard();
                throw e;
            }
        }
    }
}
