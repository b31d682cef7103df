package io.delaywheel.store;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The current row of a result, read from left to right. */
final class Row {

    private final ResultSet result;
    private final Dialect dialect;
    private int column;

    Row(ResultSet result, Dialect dialect) {
        this.result = result;
        this.dialect = dialect;
    }

    /** Turns a row into a value. */
    @FunctionalInterface
    interface Reader<T> {
        T read(Row row) throws SQLException;
    }

    boolean advance() throws SQLException {
        column = 0;
        return result.next();
    }

    long nextLong() throws SQLException {
        return result.getLong(++column);
    }

    long longOf(String label) throws SQLException {
        return result.getLong(label);
    }

    int nextInt() throws SQLException {
        return result.getInt(++column);
    }

    boolean nextBoolean() throws SQLException {
        return result.getBoolean(++column);
    }

    @Nullable
    Long nextLongOrNull() throws SQLException {
        long value = nextLong();
        return result.wasNull() ? null : value;
    }

    @Nullable
    Double nextDoubleOrNull() throws SQLException {
        double value = result.getDouble(++column);
        return result.wasNull() ? null : value;
    }

    byte @Nullable [] nextBytesOrNull() throws SQLException {
        return result.getBytes(++column);
    }

    byte[] nextBytes() throws SQLException {
        return requireNonNull(nextBytesOrNull());
    }

    @Nullable
    UUID nextIdOrNull() throws SQLException {
        return dialect.readId(result, ++column);
    }

    UUID nextId() throws SQLException {
        return requireNonNull(nextIdOrNull());
    }

    @Nullable
    String nextTextOrNull() throws SQLException {
        return dialect.readText(result, ++column);
    }

    String nextText() throws SQLException {
        return requireNonNull(nextTextOrNull());
    }
}
