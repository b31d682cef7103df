package io.delaywheel.internal.schema;

import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The wheel's tables, columns and indexes that a database has. A table or an index goes by its name, and a column by
 * {@code table.column}.
 */
final class SchemaObjects {

    private static final Pattern CREATION = Pattern.compile(
            "^(?:CREATE (?:TABLE|(?:UNIQUE )?INDEX(?: CONCURRENTLY)?) (delay_\\w+)|ALTER TABLE (delay_\\w+) ADD COLUMN (\\w+))",
            Pattern.MULTILINE);

    /** Like the information schema, it leaves out a table that the user may not read. An index counts once it is whole. The
     * fence keeps it from reading the columns of every tenant's schema. */
    private static final String POSTGRESQL = """
            SELECT c.relname, a.attname FROM (
            SELECT c.oid, c.relname FROM (SELECT ?::text AS name) s, pg_class c
            WHERE c.relname LIKE 'delay%' AND CASE WHEN s.name IS NULL THEN pg_table_is_visible(c.oid)
            ELSE c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = s.name) END OFFSET 0) c
            JOIN pg_attribute a ON a.attrelid = c.oid
            WHERE COALESCE((SELECT indisvalid FROM pg_index WHERE indexrelid = c.oid), has_table_privilege(c.oid, 'SELECT'))""";

    private static final String COLUMNS = "SELECT TABLE_NAME, COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS";

    private final Set<String> names = new HashSet<>();

    private SchemaObjects() {}

    /** @param schema null for where the connection looks for tables */
    static SchemaObjects read(Connection connection, Dialect.Kind kind, @Nullable String schema) throws SQLException {
        List<String> queries =
                switch (kind) {
                    case POSTGRESQL -> List.of(POSTGRESQL);
                    case MYSQL -> informationSchema("STATISTICS", "DATABASE()");
                    case H2 -> informationSchema("INDEXES", "CURRENT_SCHEMA");
                };
        SchemaObjects objects = new SchemaObjects();
        for (String sql : queries) {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setString(1, schema);
                try (ResultSet rows = statement.executeQuery()) {
                    while (rows.next()) {
                        String name = rows.getString(1).toLowerCase(Locale.ROOT);
                        objects.names.add(name);
                        objects.names.add(name + "." + rows.getString(2).toLowerCase(Locale.ROOT));
                    }
                }
            }
        }
        return objects;
    }

    /**
     * The schema further down PostgreSQL's search path where the tables were made by hand, if they are not in the
     * first one. Flyway would make them again in the first, and those would hide what is pending.
     */
    static Optional<String> madeByHandElsewhere(Session session) {
        return session.first("""
                SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.oid = to_regclass('delay_wheel') AND n.nspname <> current_schema()
                AND to_regclass('delay_schema_history') IS NULL""", Row::nextText);
    }

    /** What some of our own statements create. Each starts on a line of its own, as in the scripts. */
    static List<String> createdBy(String statements) {
        return CREATION.matcher(statements)
                .results()
                .map(match -> match.group(1) != null ? match.group(1) : match.group(2) + "." + match.group(3))
                .toList();
    }

    boolean hasAll(List<String> wanted) {
        return names.containsAll(wanted);
    }

    /** What a script of the jar creates and is not there. */
    List<String> missingFrom(String script) {
        return createdBy(Scripts.text(script)).stream()
                .filter(name -> !names.contains(name))
                .toList();
    }

    private static List<String> informationSchema(String indexes, String currentSchema) {
        String condition =
                " WHERE TABLE_SCHEMA = COALESCE(?, " + currentSchema + ") AND LOWER(TABLE_NAME) LIKE 'delay%'";
        return List.of(
                COLUMNS + condition, "SELECT INDEX_NAME, TABLE_NAME FROM INFORMATION_SCHEMA." + indexes + condition);
    }
}
