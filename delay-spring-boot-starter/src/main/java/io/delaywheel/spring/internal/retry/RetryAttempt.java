package io.delaywheel.spring.internal.retry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Metadata;
import io.delaywheel.pulsar.internal.payload.MessageProperties;
import io.delaywheel.pulsar.internal.payload.ReceivedMessages;
import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.spring.RetryResult;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.Message;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.BackOffExecution;

/** The next attempt at a received message. */
public final class RetryAttempt {

    /** A back-off is replayed from its start, so this bounds the work that a forged count can cause. */
    static final int MAX_ATTEMPTS = 1_000_000;

    private static final Pattern COUNT = Pattern.compile("\\d{1,9}");

    private final Message<?> received;
    private final KeptOnRetry kept;
    private final int attempts;

    public RetryAttempt(Message<?> received, KeptOnRetry kept) {
        this.received = received;
        this.kept = kept;
        String before = requireNonNullElse(received.getProperty(RetryResult.ATTEMPTS_PROPERTY), "0");
        if (!COUNT.matcher(before).matches()) {
            throw new IllegalArgumentException("The property " + RetryResult.ATTEMPTS_PROPERTY + " of message "
                    + received.getMessageId() + " is not a count. Leave that property to retry().");
        }
        this.attempts = Integer.parseInt(before) + 1;
    }

    public int attempts() {
        return attempts;
    }

    /** The message to schedule, or nothing if the attempts are used up. */
    public Optional<DelayedMessage> next(Destination to, BackOff backoff) {
        Metadata metadata = ReceivedMessages.metadata(received);
        return pause(backoff)
                .map(delay -> new DelayedMessage(
                        to,
                        Due.after(delay),
                        ReceivedMessages.payload(received),
                        metadata,
                        name(to),
                        kept.tagIn(metadata),
                        IfPending.KEEP,
                        null,
                        kept.expiryIn(metadata),
                        null,
                        null))
                .map(message -> MessageProperties.add(
                        message, Map.of(RetryResult.ATTEMPTS_PROPERTY, Integer.toString(attempts))));
    }

    private Optional<Duration> pause(BackOff backoff) {
        if (attempts > MAX_ATTEMPTS) {
            return Optional.empty();
        }
        BackOffExecution execution = backoff.start();
        long millis = 0;
        for (int i = 0; i < attempts && millis != BackOffExecution.STOP; i++) {
            millis = execution.nextBackOff();
        }
        return millis == BackOffExecution.STOP ? Optional.empty() : Optional.of(Duration.ofMillis(millis));
    }

    /**
     * The same for each redelivery of a message, so that a crash between retry and acknowledgement does not fork it. The
     * message id alone would not do: on a non-persistent topic all messages share one.
     */
    private String name(Destination to) {
        String origin = String.join(
                "\n",
                to.topic(),
                received.getTopicName(),
                received.getMessageId().toString(),
                received.getProducerName(),
                received.getSequenceId() + "@" + received.getPublishTime());
        return "delay-retry:" + UUID.nameUUIDFromBytes(origin.getBytes(UTF_8));
    }
}
