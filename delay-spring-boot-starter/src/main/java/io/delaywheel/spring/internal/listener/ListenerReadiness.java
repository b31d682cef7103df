package io.delaywheel.spring.internal.listener;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;

/** Takes back the readiness of an application whose listeners could not catch up during its start, until they have. */
public final class ListenerReadiness implements ApplicationListener<AvailabilityChangeEvent<ReadinessState>> {

    private static final Logger log = LoggerFactory.getLogger(ListenerReadiness.class);
    private static final long POLL_MS = 100;

    private final ApplicationEventPublisher events;
    private final LatestValueListeners listeners;

    /** Whether the last word of anybody else was that the application is ready. */
    private volatile boolean owed;

    public ListenerReadiness(ApplicationEventPublisher events, LatestValueListeners listeners) {
        this.events = events;
        this.listeners = listeners;
    }

    @Override
    public void onApplicationEvent(AvailabilityChangeEvent<ReadinessState> event) {
        if (equals(event.getSource())) {
            return;
        }
        List<String> awaited = event.getState() == ReadinessState.ACCEPTING_TRAFFIC ? listeners.awaited() : List.of();
        owed = !awaited.isEmpty();
        if (owed) {
            log.warn("The application refuses traffic until these listeners have caught up: {}", awaited);
            AvailabilityChangeEvent.publish(events, this, ReadinessState.REFUSING_TRAFFIC);
            Thread waiting = new Thread(this::acceptOnceCaughtUp, "compacted-readiness");
            waiting.setDaemon(true);
            waiting.start();
        }
    }

    private void acceptOnceCaughtUp() {
        while (owed && !listeners.awaited().isEmpty()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MS));
        }
        if (owed && listeners.isRunning()) {
            log.info("The listeners have caught up, and the application accepts traffic.");
            AvailabilityChangeEvent.publish(events, this, ReadinessState.ACCEPTING_TRAFFIC);
        }
    }
}
