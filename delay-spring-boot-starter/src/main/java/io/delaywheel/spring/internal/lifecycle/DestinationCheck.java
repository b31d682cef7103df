package io.delaywheel.spring.internal.lifecycle;

import io.delaywheel.Destination;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.internal.NoBrokerException;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.presence.BrokerPresence;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClientException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;

/**
 * Finds mistakes at start-up, rather than when the first message is due. A missing address and a refused producer
 * setting fail the start. The broker is asked about each literal destination in the background, as a producer would ask, so a topic that it would create on first use passes.
 */
public final class DestinationCheck implements SmartLifecycle {

    /** A route's {@code toD} can name topics without end. */
    private static final int MAX_CHECKED = 1_000;

    private static final Logger log = LoggerFactory.getLogger(DestinationCheck.class);

    private final PulsarClientSource clients;
    private final PulsarPublisher publisher;
    private final boolean autoStartup;
    private final Supplier<List<Destination>> declared;
    private final Set<Destination> known = new LinkedHashSet<>();
    private volatile boolean running;

    public DestinationCheck(
            PulsarClientSource clients,
            PulsarPublisher publisher,
            boolean autoStartup,
            Supplier<List<Destination>> declared) {
        this.clients = clients;
        this.publisher = publisher;
        this.autoStartup = autoStartup;
        this.declared = declared;
    }

    public synchronized void add(Destination to) {
        if (known.size() < MAX_CHECKED && known.add(to) && running) {
            check(to);
        }
    }

    @Override
    public synchronized void start() {
        clients.client();
        known.addAll(declared.get());
        running = true;
        known.forEach(this::check);
        if (!hasBroker()) {
            checkOnceThere();
        }
    }

    private void checkOnceThere() {
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> {
            synchronized (this) {
                if (running && hasBroker()) {
                    known.forEach(this::check);
                } else if (running) {
                    checkOnceThere();
                }
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the log is the result
    private void check(Destination to) {
        publisher.validate(to);
        if (!hasBroker()) {
            return;
        }
        clients.client().getPartitionsForTopic(to.topic(), true).whenComplete((partitions, failure) -> {
            if (failure != null && running) {
                report(to, failure);
            }
        });
    }

    /** The first call that finds none logs that. */
    private boolean hasBroker() {
        try {
            BrokerPresence.require(clients.client());
            return true;
        } catch (NoBrokerException e) {
            return false;
        }
    }

    private static void report(Destination to, Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        String reason = Text.reason(cause);
        if (cause instanceof PulsarClientException.AuthenticationException
                || cause instanceof PulsarClientException.AuthorizationException) {
            log.warn(
                    "The broker refuses access to {} ({}). Check the credentials, and grant their role 'produce'"
                            + " on the topic. Its messages wait until then.",
                    to,
                    reason);
        } else if (cause instanceof PulsarClientException.TopicDoesNotExistException
                || cause instanceof PulsarClientException.NotFoundException) {
            log.warn(
                    "The destination {} does not exist ({}). Correct its name, or create its namespace and the topic."
                            + " Its messages wait until then.",
                    to,
                    reason);
        } else {
            log.warn(
                    "The destination {} could not be checked ({}). Check the service URL and that the broker runs."
                            + " Messages are stored all the same, and wait for it.",
                    to,
                    reason);
        }
    }

    @Override
    public synchronized void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public boolean isAutoStartup() {
        return autoStartup;
    }

    @Override
    public int getPhase() {
        return EngineLifecycle.PHASE - 1;
    }
}
