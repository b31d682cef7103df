package io.delaywheel.internal.jdbc;

import java.sql.SQLException;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** A step that puts a connection back as it came. */
@FunctionalInterface
interface Undo {

    Undo NOTHING = () -> {};

    void run() throws SQLException;

    /** A failure here means a broken connection, and must not hide the transaction's own outcome. */
    default void runQuietly() {
        try {
            run();
        } catch (SQLException | DataAccessException e) {
            LoggerFactory.getLogger(Database.class).debug("Could not reset a connection", e);
        }
    }
}
