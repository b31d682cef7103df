package io.delaywheel.internal.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A table with some of its columns, for statements that carry many rows. */
public record Table(String name, List<Column> columns) {

    public enum Type {
        UUID,
        BIGINT,
        INT,
        TEXT,
        BYTEA
    }

    public record Column(String name, Type type) {}

    /**
     * Describes a table.
     *
     * @param columns as in {@code "id UUID, due BIGINT"}
     */
    public static Table of(String name, String columns) {
        return new Table(
                name,
                Pattern.compile(",")
                        .splitAsStream(columns)
                        .map(String::strip)
                        .map(column -> new Column(
                                column.substring(0, column.indexOf(' ')),
                                Type.valueOf(column.substring(column.indexOf(' ') + 1))))
                        .toList());
    }

    public String join(String separator, Function<Column, String> part) {
        return columns.stream().map(part).collect(Collectors.joining(separator));
    }

    /** Reads the columns in their order, as values that can be written to any database. */
    public Object[] read(Row row) throws SQLException {
        Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = switch (columns.get(i).type()) {
                case UUID -> row.nextIdOrNull();
                case BIGINT -> row.nextLongOrNull();
                case INT -> row.nextInt();
                case TEXT -> row.nextTextOrNull();
                case BYTEA -> row.nextBytesOrNull();
            };
        }
        return values;
    }

    public String select() {
        return "SELECT " + join(", ", Column::name) + " FROM " + name;
    }

    public String insertInto() {
        return "INSERT INTO " + name + " (" + join(", ", Column::name) + ")";
    }

    String placeholders() {
        return "(" + join(", ", column -> "?") + ")";
    }

    public String insertOne() {
        return insertInto() + " VALUES " + placeholders();
    }

    String matchOne() {
        return join(" AND ", column -> column.name() + " = ?");
    }

    public Table first(int count) {
        return new Table(name, columns.subList(0, count));
    }

    Table after(int count) {
        return new Table(name, columns.subList(count, columns.size()));
    }
}
