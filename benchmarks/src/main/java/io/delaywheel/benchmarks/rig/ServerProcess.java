package io.delaywheel.benchmarks.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A database server of our own on a loopback port, with its data in a temporary directory. */
public final class ServerProcess implements AutoCloseable {

    private static final long START_LIMIT_MILLIS = 180_000;

    private final Vendor vendor;
    private final @Nullable Path binaries;
    private final Path directory = Files.createTempDirectory("delaywheel-database-");
    private final Path data = directory.resolve("data");
    private final Path log = directory.resolve("server.log");
    private final int port = freePort();
    private volatile @Nullable Process process;
    private volatile boolean closed;

    ServerProcess(Vendor vendor, @Nullable Path binaries) throws IOException {
        this(vendor, binaries, null);
    }

    /** @param primary the server that this one is a standby of */
    private ServerProcess(Vendor vendor, @Nullable Path binaries, @Nullable ServerProcess primary) throws IOException {
        this.vendor = vendor;
        this.binaries = binaries;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        if (vendor == Vendor.POSTGRESQL && Vendor.ROOT) {
            Files.setOwner(
                    directory,
                    directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        Process initialising = Processes.start(
                primary == null ? vendor.initialise(binaries, data) : vendor.copy(binaries, data, primary.port),
                directory,
                log);
        process = initialising;
        if (initialising.onExit().join().exitValue() != 0) {
            throw new IOException("Cannot set up " + vendor.label() + ":\n" + Files.readString(log));
        }
        start();
    }

    /** Below the range of outgoing connections, so that no client takes the port while the server is down. */
    private static int freePort() throws IOException {
        for (int attempt = 1; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 16_000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                if (attempt == 100) {
                    throw taken;
                }
            }
        }
    }

    /** Starts a standby, without which this server then confirms no commit. */
    ServerProcess addSynchronousStandby() throws IOException {
        ServerProcess standby = new ServerProcess(vendor, binaries, this);
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url()));
        jdbc.execute("ALTER SYSTEM SET synchronous_standby_names = '*'");
        jdbc.execute("SELECT pg_reload_conf()");
        long deadline = System.currentTimeMillis() + START_LIMIT_MILLIS;
        while (jdbc.queryForList("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'")
                .isEmpty()) {
            if (System.currentTimeMillis() > deadline) {
                throw new IOException("The standby does not follow:\n" + Files.readString(standby.log));
            }
            Processes.sleep(100);
        }
        return standby;
    }

    int port() {
        return port;
    }

    String url() {
        return vendor.url(port);
    }

    /** Starts the server on the same port and data, and returns when it takes connections. */
    public void start() throws IOException {
        if (closed) {
            throw new IOException("The database server is closed.");
        }
        Process started = Processes.start(vendor.serve(binaries, data, port), directory, log);
        process = started;
        long deadline = System.currentTimeMillis() + START_LIMIT_MILLIS;
        while (true) {
            try {
                DriverManager.getConnection(url()).close();
                return;
            } catch (SQLException e) {
                if (!started.isAlive() || System.currentTimeMillis() > deadline) {
                    throw new IOException("Cannot start " + vendor.label() + ":\n" + Files.readString(log), e);
                }
                Processes.sleep(100);
            }
        }
    }

    /** Ends the server with no checkpoint, so that the next start must recover from its log. */
    public void crash() {
        Process current = process;
        if (current != null) {
            // On QUIT, PostgreSQL's parent process takes its children with it.
            Processes.signal(current.toHandle(), vendor == Vendor.POSTGRESQL ? "QUIT" : "KILL");
            current.onExit().join();
        }
    }

    public ProcessHandle handle() {
        Process current = process;
        if (current == null) {
            throw new IllegalStateException("The database server never started.");
        }
        return current.toHandle();
    }

    @Override
    public synchronized void close() {
        closed = true;
        crash();
        try {
            FileSystemUtils.deleteRecursively(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
