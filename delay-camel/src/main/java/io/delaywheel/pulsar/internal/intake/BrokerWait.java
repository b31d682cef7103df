package io.delaywheel.pulsar.internal.intake;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.PulsarClientException;

/** Intake's waits for the broker, each with a deadline and a reason. */
final class BrokerWait {

    /** Longer than the client's usual 30 s, since its own error says more where it has one. */
    static final Duration LIMIT = Duration.ofSeconds(40);

    private BrokerWait() {}

    /** @param what what the broker is to do, such as "list the partitions" */
    static <V> V await(CompletableFuture<V> answer, String what) throws PulsarClientException, InterruptedException {
        try {
            return answer.get(LIMIT.toNanos(), NANOSECONDS);
        } catch (TimeoutException e) {
            throw timedOut(what);
        } catch (ExecutionException e) {
            throw PulsarClientException.unwrap(e);
        }
    }

    static PulsarClientException.TimeoutException timedOut(String what) {
        return new PulsarClientException.TimeoutException("The broker did not " + what + " within " + LIMIT.toSeconds()
                + " s. Check that it is up and reachable.");
    }
}
