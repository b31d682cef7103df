package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** What a class logs while some work runs. */
final class Logged {

    private Logged() {}

    /** Runs work, and waits for a line that it causes on any thread. */
    static void awaitBy(Class<?> source, Runnable work, String part) {
        Logger logger = (Logger) LoggerFactory.getLogger(source);
        ListAppender<ILoggingEvent> events = new ListAppender<>();
        events.list = new CopyOnWriteArrayList<>();
        events.start();
        logger.addAppender(events);
        try {
            work.run();
            Cases.soon()
                    .untilAsserted(() -> assertThat(events.list)
                            .anyMatch(event -> event.getFormattedMessage().contains(part)));
        } finally {
            logger.detachAppender(events);
        }
    }

    static List<String> by(Class<?> source, Runnable work) {
        Logger logger = (Logger) LoggerFactory.getLogger(source);
        ListAppender<ILoggingEvent> events = new ListAppender<>();
        events.start();
        logger.addAppender(events);
        try {
            work.run();
        } finally {
            logger.detachAppender(events);
        }
        return events.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }
}
