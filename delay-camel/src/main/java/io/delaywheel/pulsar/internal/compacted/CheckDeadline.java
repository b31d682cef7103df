package io.delaywheel.pulsar.internal.compacted;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/** The time-outs of one freshness check. Every wait for the broker goes through here, so none can hang. */
public final class CheckDeadline {

    /** How soon a wait notices that its reader was closed. */
    static final int SLICE_MILLIS = 50;

    private static final List<Class<? extends PulsarClientException>> REFUSALS = List.of(
            PulsarClientException.AuthenticationException.class,
            PulsarClientException.AuthorizationException.class,
            PulsarClientException.IncompatibleSchemaException.class,
            PulsarClientException.TopicDoesNotExistException.class,
            PulsarClientException.NotFoundException.class,
            PulsarClientException.NotAllowedException.class,
            PulsarClientException.InvalidConfigurationException.class,
            PulsarClientException.InvalidTopicNameException.class);

    private final ReaderSetup<?> setup;
    private final BooleanSupplier closed;
    private final long timeoutNanos;
    private final long startNanos = System.nanoTime();
    private @Nullable PulsarClientException lastFailure;
    private long firstFailureNanos;
    private long lastFailureNanos;

    CheckDeadline(ReaderSetup<?> setup, BooleanSupplier closed) {
        this.setup = setup;
        this.closed = closed;
        this.timeoutNanos = setup.options().timeout().toNanos();
    }

    <V> V await(CompletableFuture<V> answer) throws PulsarClientException {
        return await(answer, () -> false);
    }

    /** Waits for the broker's answer, and gives up early once the connection that it would come on is lost. */
    <V> V await(CompletableFuture<V> answer, BooleanSupplier disconnected) throws PulsarClientException {
        long since = System.nanoTime();
        while (true) {
            try {
                return answer.get(SLICE_MILLIS, MILLISECONDS);
            } catch (TimeoutException notYet) {
                if (disconnected.getAsBoolean()) {
                    throw new PulsarClientException.NotConnectedException();
                }
                checkSilence(since, "the broker did not answer");
            } catch (ExecutionException e) {
                throw asClientException(e);
            } catch (InterruptedException e) {
                throw interrupted(setup, e);
            }
        }
    }

    void checkSilence(long sinceNanos, String what) {
        check();
        if (System.nanoTime() - sinceNanos > timeoutNanos) {
            throw notFresh(what + " within " + setup.options().timeout().toMillis()
                    + " ms. Check that it is up and reachable, or raise the timeout option");
        }
    }

    void check() {
        if (closed.getAsBoolean()) {
            throw closed(setup);
        }
        if (System.nanoTime() - startNanos > setup.options().catchUpTimeout().toNanos()) {
            throw notFresh("its end was not reached within "
                    + setup.options().catchUpTimeout().toMillis()
                    + " ms. Compact the topic, or raise the catchUpTimeout option");
        }
    }

    /** Pauses before another attempt, or throws if the failure is final or has gone on for too long. */
    void beforeRetry(PulsarClientException failure) {
        if (REFUSALS.stream().anyMatch(kind -> kind.isInstance(failure))
                || setup.client().get().isClosed()) {
            throw new ScanException(
                    Reason.REFUSED,
                    "Cannot read " + Text.quote(setup.topic()) + ": " + Text.reason(failure)
                            + ". It needs an open client, the right to consume, and a schema that fits the topic's.",
                    failure);
        }
        long now = System.nanoTime();
        boolean first = lastFailure == null || now - lastFailureNanos > timeoutNanos;
        if (first) {
            firstFailureNanos = now;
        }
        lastFailure = failure;
        lastFailureNanos = now;
        checkSilence(firstFailureNanos, "the broker did not serve it");
        try {
            Thread.sleep(first ? 0 : SLICE_MILLIS);
        } catch (InterruptedException e) {
            throw interrupted(setup, e);
        }
    }

    private ScanException notFresh(String why) {
        String last = lastFailure == null ? "" : " Last error: " + Text.reason(lastFailure);
        return new ScanException(
                Reason.NOT_FRESH,
                "Cannot check the freshness of " + Text.quote(setup.topic()) + ": " + why + "." + last,
                lastFailure);
    }

    static PulsarClientException asClientException(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PulsarClientException known) {
                return known;
            }
        }
        return new PulsarClientException(failure);
    }

    public static ScanException interrupted(ReaderSetup<?> setup, InterruptedException e) {
        Thread.currentThread().interrupt();
        return new ScanException(Reason.INTERRUPTED, "Interrupted while reading " + Text.quote(setup.topic()) + ".", e);
    }

    public static IllegalStateException closed(ReaderSetup<?> setup) {
        return new IllegalStateException("The reader of " + Text.quote(setup.topic()) + " is closed.");
    }
}
