package io.delaywheel.internal.runtime;

import io.delaywheel.internal.Text;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Logs the start and the end of an outage once, however many threads meet it and however often. */
final class OutageLog {

    /** What a running engine logs goes under the name of the class that users know. */
    static final String ENGINE_LOGGER = "io.delaywheel.engine.Engine";

    private static final Logger log = LoggerFactory.getLogger(ENGINE_LOGGER);

    private final Set<String> failing = new HashSet<>();

    private final String subject;

    /** @param wheel its name, if it is one of several */
    OutageLog(@Nullable String wheel) {
        this.subject = wheel == null ? "Delivery" : "Delivery from the wheel " + Text.quote(wheel);
    }

    synchronized void failed(String worker, Throwable error) {
        if (!failing.isEmpty()) {
            log.debug("Still failing: {}", Text.reason(error));
        } else if (error instanceof DataAccessException) {
            log.warn("{} is held up by the database and resumes by itself: {}", subject, Text.reason(error));
            log.debug("The failure in full", error);
        } else {
            log.error("{} is held up by an unexpected error and keeps trying", subject, error);
        }
        failing.add(worker);
    }

    synchronized void worked(String worker) {
        if (failing.remove(worker) && failing.isEmpty()) {
            log.info("{} has resumed", subject);
        }
    }
}
