package io.delaywheel.benchmarks.rig;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A server on which a run creates scratch databases: one that is started here, or the user's. */
public final class DatabaseServer implements AutoCloseable {

    private static final Pattern URL =
            Pattern.compile("(?<server>jdbc:(?<vendor>postgresql|mysql|mariadb)://[^/?]+/)[^?]*(?<options>\\?.*)?");

    private final String server;
    private final String options;
    private final Vendor vendor;
    private final JdbcTemplate admin;
    private volatile @Nullable ServerProcess process;
    private @Nullable ServerProcess standby;
    private @Nullable Link address;

    private DatabaseServer(String url, @Nullable ServerProcess process) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw new IllegalArgumentException("Write the JDBC URL as jdbc:postgresql://host:port/database?user=...,"
                    + " or the same with mysql or mariadb.");
        }
        this.server = parts.group("server");
        this.options = Optional.ofNullable(parts.group("options")).orElse("");
        this.vendor = vendor(parts.group("vendor"));
        this.admin = new JdbcTemplate(new DriverManagerDataSource(url));
        this.process = process;
    }

    /** Follows the options {@code PREFIX.url}, {@code PREFIX.database} and {@code PREFIX.binaries}. */
    public static DatabaseServer fromOptions(String prefix) throws IOException {
        Optional<String> url = Options.text(prefix + ".url");
        if (url.isPresent()) {
            return new DatabaseServer(url.get(), null);
        }
        List<String> labels = Arrays.stream(Vendor.values()).map(Vendor::label).toList();
        ServerProcess process = new ServerProcess(
                vendor(Options.choice(prefix + ".database", labels)),
                Options.text(prefix + ".binaries").map(Path::of).orElse(null));
        return new DatabaseServer(process.url(), process);
    }

    /** This server with a synchronous standby, behind one address. Close that in this one's place. */
    public DatabaseServer withStandby() throws IOException {
        ServerProcess primary = process().orElseThrow();
        Link link = Link.toDatabase(primary.url());
        DatabaseServer pair = new DatabaseServer(link.reroute(primary.url()), primary);
        pair.address = link;
        pair.standby = primary.addSynchronousStandby();
        return pair;
    }

    /** Ends the primary for good, with no checkpoint. The standby then takes its place and its address. */
    public void promoteStandby() {
        ServerProcess next = Objects.requireNonNull(standby, "There is no standby.");
        process().orElseThrow().close();
        new JdbcTemplate(new DriverManagerDataSource(next.url())).execute("SELECT pg_promote()");
        Objects.requireNonNull(address).leadTo(next.port());
        process = next;
        standby = null;
    }

    private static Vendor vendor(String label) {
        return Vendor.valueOf(label.toUpperCase(Locale.ROOT));
    }

    public Vendor vendor() {
        return vendor;
    }

    /** The server's process, unless it is the user's. */
    public Optional<ServerProcess> process() {
        return Optional.ofNullable(process);
    }

    /** The JDBC URL of the server, with no database. */
    public String url() {
        return server + options;
    }

    /**
     * How many pages have been asked of the server's cache: for one database on PostgreSQL, and for all of them on MySQL
     * and MariaDB. It is read from outside that database, so reading adds nothing.
     */
    public long pagesRead(Database database) {
        return Objects.requireNonNull(
                vendor == Vendor.POSTGRESQL
                        ? admin.queryForObject(
                                "SELECT blks_hit + blks_read FROM pg_stat_database WHERE datname = ?",
                                Long.class,
                                database.name())
                        : admin.queryForObject(
                                "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_read_requests'",
                                (row, index) -> row.getLong(2)));
    }

    /** Creates an empty database under a new name. Closing it drops it. */
    public Database create() {
        String name = "delaywheel_" + UUID.randomUUID().toString().substring(0, 8);
        admin.execute("CREATE DATABASE " + name);
        String drop = "DROP DATABASE IF EXISTS " + name + (vendor == Vendor.POSTGRESQL ? " WITH (FORCE)" : "");
        return new Database(name, vendor, server + name + options, () -> admin.execute(drop));
    }

    @Override
    public void close() {
        process().ifPresent(ServerProcess::close);
        Optional.ofNullable(standby).ifPresent(ServerProcess::close);
    }
}
