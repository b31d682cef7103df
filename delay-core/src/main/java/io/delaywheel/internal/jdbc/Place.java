package io.delaywheel.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Where a connection leads, by which one that a routing data source has handed out is recognised. */
public record Place(
        String url, @Nullable String catalog, @Nullable String schema) {
    public static Place of(Session session) {
        return session.jdbc("read the address", Place::of);
    }

    static Place of(Connection connection) throws SQLException {
        return new Place(urlOf(connection), connection.getCatalog(), connection.getSchema());
    }

    static String urlOf(Connection connection) throws SQLException {
        return String.valueOf(connection.getMetaData().getURL());
    }
}
