package io.delaywheel.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The current row of a result, read from left to right. */
public final class Row {

    private final ResultSet result;
    private final Dialect dialect;
    private int column;

    Row(ResultSet result, Dialect dialect) {
        this.result = result;
        this.dialect = dialect;
    }

    /** Turns a row into a value. */
    @FunctionalInterface
    public interface Reader<T> {
        T read(Row row) throws SQLException;
    }

    boolean advance() throws SQLException {
        column = 0;
        return result.next();
    }

    public long nextLong() throws SQLException {
        return result.getLong(++column);
    }

    long longOf(String label) throws SQLException {
        return result.getLong(label);
    }

    public int nextInt() throws SQLException {
        return result.getInt(++column);
    }

    public boolean nextBoolean() throws SQLException {
        return result.getBoolean(++column);
    }

    public @Nullable Long nextLongOrNull() throws SQLException {
        long value = nextLong();
        return result.wasNull() ? null : value;
    }

    public @Nullable Double nextDoubleOrNull() throws SQLException {
        double value = result.getDouble(++column);
        return result.wasNull() ? null : value;
    }

    public byte @Nullable [] nextBytesOrNull() throws SQLException {
        return result.getBytes(++column);
    }

    public byte[] nextBytes() throws SQLException {
        return requireNonNull(nextBytesOrNull());
    }

    public @Nullable UUID nextIdOrNull() throws SQLException {
        return dialect.readId(result, ++column);
    }

    public UUID nextId() throws SQLException {
        return requireNonNull(nextIdOrNull());
    }

    public @Nullable String nextTextOrNull() throws SQLException {
        return dialect.readText(result, ++column);
    }

    public String nextText() throws SQLException {
        return requireNonNull(nextTextOrNull());
    }
}
