package io.delaywheel.benchmarks.rig;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How each kind of database server is found, set up and started. Commits are synced to disk on all of them. */
public enum Vendor {
    POSTGRESQL,
    MYSQL,
    MARIADB;

    static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    /** The name in options and JDBC URLs. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    String url(int port) {
        String server = "jdbc:" + label() + "://127.0.0.1:" + port;
        return server + (this == POSTGRESQL ? "/postgres?user=delay" : "/mysql?user=root");
    }

    List<String> initialise(@Nullable Path binaries, Path data) {
        return switch (this) {
            case POSTGRESQL ->
                command(binaries, "initdb", "-D", data, "-U", "delay", "-A", "trust", "-E", "UTF8", "-N");
            case MYSQL -> mysqlCommand(binaries, "mysqld", data, "--initialize-insecure");
            case MARIADB ->
                mysqlCommand(binaries, "mariadb-install-db", data, "--auth-root-authentication-method=normal");
        };
    }

    /** Makes the data of a standby. */
    List<String> copy(@Nullable Path binaries, Path data, int primaryPort) {
        if (this != POSTGRESQL) {
            throw new IllegalArgumentException("A standby needs -Dfaults.database=postgresql.");
        }
        return command(
                binaries,
                "pg_basebackup",
                "-D",
                data,
                "-h",
                "127.0.0.1",
                "-p",
                primaryPort,
                "-U",
                "delay",
                "-R",
                "-N",
                "--checkpoint=fast");
    }

    List<String> serve(@Nullable Path binaries, Path data, int port) {
        if (this == POSTGRESQL) {
            return command(
                    binaries,
                    "postgres",
                    "-D",
                    data,
                    "--port=" + port,
                    "--listen_addresses=127.0.0.1",
                    "--unix_socket_directories=",
                    "--max_connections=200",
                    "--shared_buffers=1GB",
                    "--max_wal_size=4GB");
        }
        List<String> command = mysqlCommand(
                binaries,
                this == MYSQL ? "mysqld" : "mariadbd",
                data,
                "--port=" + port,
                "--bind-address=127.0.0.1",
                "--socket=" + data.resolveSibling("socket"),
                "--performance-schema=OFF",
                "--max-connections=200",
                "--innodb-buffer-pool-size=1G");
        command.addAll(
                this == MYSQL
                        ? List.of("--mysqlx=OFF", "--skip-log-bin", "--innodb-redo-log-capacity=1G")
                        : List.of("--innodb-log-file-size=1G"));
        return command;
    }

    private List<String> mysqlCommand(@Nullable Path binaries, String program, Path data, String... more) {
        List<String> command = command(
                binaries, program, "--no-defaults", "--user=" + System.getProperty("user.name"), "--datadir=" + data);
        command.addAll(List.of(more));
        return command;
    }

    private List<String> command(@Nullable Path binaries, String program, Object... arguments) {
        List<String> command = new ArrayList<>();
        if (this == POSTGRESQL && ROOT) {
            // PostgreSQL refuses to run as root.
            command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--init-groups"));
        }
        command.add(find(binaries, program).toString());
        Arrays.stream(arguments).map(Object::toString).forEach(command::add);
        return command;
    }

    private Path find(@Nullable Path binaries, String program) {
        List<Path> places = binaries == null ? usualPlaces() : List.of(binaries);
        return places.stream()
                .map(place -> place.resolve(program).toAbsolutePath())
                .filter(Files::isExecutable)
                // MariaDB installs a mysqld of its own, which must not pass for MySQL.
                .filter(file -> this != MYSQL || !Files.exists(file.resolveSibling("mariadbd")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Found no " + program + " of " + label() + " in "
                        + places + ". Install the server, or name its directory with -Dbench.binaries or"
                        + " -Dfaults.binaries, or a running server with -Dbench.url or -Dfaults.url."));
    }

    private List<Path> usualPlaces() {
        List<Path> places = new ArrayList<>();
        if (this == MYSQL) {
            places.add(Path.of(System.getenv().getOrDefault("DELAY_MYSQL_HOME", "/opt/delaywheel-mysql"), "bin"));
        }
        Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(Path::of)
                .forEach(places::add);
        IntStream.iterate(30, version -> version >= 12, version -> version - 1)
                .mapToObj(version -> Path.of("/usr/lib/postgresql", Integer.toString(version), "bin"))
                .filter(Files::isDirectory)
                .forEach(places::add);
        places.add(Path.of("/usr/sbin"));
        return places;
    }
}
