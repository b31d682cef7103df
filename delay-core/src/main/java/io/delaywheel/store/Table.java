package io.delaywheel.store;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A table with some of its columns, for statements that carry many rows. */
record Table(String name, List<Column> columns) {

    enum Type {
        UUID,
        BIGINT,
        INT,
        TEXT,
        BYTEA
    }

    record Column(String name, Type type) {}

    /** @param columns as in {@code "id UUID, due BIGINT"} */
    static Table of(String name, String columns) {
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

    String join(String separator, Function<Column, String> part) {
        return columns.stream().map(part).collect(Collectors.joining(separator));
    }

    String insertInto() {
        return "INSERT INTO " + name + " (" + join(", ", Column::name) + ")";
    }

    String placeholders() {
        return "(" + join(", ", column -> "?") + ")";
    }

    String insertOne() {
        return insertInto() + " VALUES " + placeholders();
    }

    String matchOne() {
        return join(" AND ", column -> column.name() + " = ?");
    }
}
