package io.delaywheel.internal.schema;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * A script that builds an index on PostgreSQL without blocking writes. Such a build waits for every older transaction,
 * which would hold up the start and never get past Flyway's own lock. So it runs beside the application, unless the
 * table is small enough to be indexed in a moment.
 */
final class IndexBuild {

    private static final Logger log = LoggerFactory.getLogger(IndexBuild.class);
    private static final Pattern STATEMENT =
            Pattern.compile("^CREATE INDEX CONCURRENTLY (\\w+) ON (\\w+)([^;]*)", Pattern.MULTILINE);
    private static final long SMALL_TABLE_BYTES = 16 * 1024 * 1024;

    private final String index;
    private final String table;
    private final String columns;

    private IndexBuild(MatchResult statement) {
        this.index = statement.group(1);
        this.table = statement.group(2);
        this.columns = statement.group(3);
    }

    /** The build in a script of the jar, if it is one. */
    static Optional<IndexBuild> in(String script) {
        return STATEMENT.matcher(Scripts.text(script)).results().findFirst().map(IndexBuild::new);
    }

    static boolean isIn(String sql) {
        return STATEMENT.matcher(sql).find();
    }

    /**
     * Builds the index, and tells whether it is there on return.
     *
     * @param whenBuilt runs once it is there, perhaps on another thread
     */
    boolean run(Database database, Runnable whenBuilt) {
        if (buildIfSmall(database)) {
            whenBuilt.run();
            return true;
        }
        log.info("The index {} is built in the background. Delivery goes on meanwhile.", index);
        Thread builder = new Thread(() -> buildConcurrently(database, whenBuilt), "delay-index");
        builder.setDaemon(true);
        builder.start();
        return false;
    }

    private boolean buildIfSmall(Database database) {
        try {
            return database.alone(session -> {
                session.query("SELECT set_config('lock_timeout', '500ms', true)", Row::nextText);
                boolean small = session.first(
                                "SELECT pg_relation_size(?::regclass) < " + SMALL_TABLE_BYTES,
                                Row::nextBoolean,
                                session.qualify(table))
                        .orElseThrow();
                if (small) {
                    session.jdbc("build " + index, connection -> execute(connection, create(session, "")));
                }
                return small;
            });
        } catch (DataAccessException e) {
            log.debug("The index {} could not be built at once", index, e);
            return false;
        }
    }

    private void buildConcurrently(Database database, Runnable whenBuilt) {
        try {
            database.alone(session -> session.jdbc("build " + index, connection -> {
                if (isBuiltOrBeingBuilt(session)) {
                    return false;
                }
                connection.commit();
                connection.setAutoCommit(true);
                try {
                    // A build that was cut short leaves an index that is kept up and never used.
                    execute(connection, "DROP INDEX CONCURRENTLY IF EXISTS " + session.qualify(index));
                    return execute(connection, create(session, "CONCURRENTLY "));
                } finally {
                    connection.setAutoCommit(false);
                }
            }));
            whenBuilt.run();
        } catch (RuntimeException e) {
            log.warn("The index {} was not built, and the next start tries again: {}", index, Text.reason(e));
        }
    }

    private boolean isBuiltOrBeingBuilt(Session session) {
        return session.first("""
                        SELECT 1 FROM pg_index i WHERE indexrelid = to_regclass(?) AND (indisvalid OR EXISTS (
                          SELECT 1 FROM pg_stat_progress_create_index WHERE index_relid = i.indexrelid))""", Row::nextInt, session.qualify(index)).isPresent();
    }

    /** An index is named without its schema here, unlike a table. */
    private String create(Session session, String manner) {
        return "CREATE INDEX " + manner + index + " ON " + session.qualify(table) + columns;
    }

    private static boolean execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql);
        }
    }
}
