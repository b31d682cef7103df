package io.delaywheel.internal.jdbc;

import java.util.List;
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
}
