package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.internal.Text;
import io.delaywheel.spi.PublishResult;
import java.util.List;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SchemaSerializationException;

/** Reads Pulsar's errors. Whatever is not known to be harmless or hopeless counts as possibly stored. */
final class PublishFailures {

    /** Marks a text in which the client gives the whole schema in place of the broker's answer. */
    private static final String SCHEMA_DUMP = "] incompatible schema ";

    private static final String SCHEMA_REFUSED = "IncompatibleSchemaException: The topic refuses this message's schema."
            + " Change the topic's schema or compatibility strategy and retry, or discard the message.";

    private static final String TIMEOUT_CAUSES =
            ". The broker is slow or out of reach, or the topic is over its backlog quota.";

    private static final List<Class<? extends Throwable>> TOPIC_REFUSALS = List.of(
            PulsarClientException.TopicDoesNotExistException.class,
            PulsarClientException.NotFoundException.class,
            PulsarClientException.BrokerMetadataException.class,
            PulsarClientException.AuthorizationException.class,
            PulsarClientException.NotAllowedException.class,
            PulsarClientException.TopicTerminatedException.class,
            PulsarClientException.ProducerBlockedQuotaExceededError.class,
            PulsarClientException.ProducerBlockedQuotaExceededException.class);

    private PublishFailures() {}

    /** A stored message cannot be made into one of Pulsar's. */
    static final class UnsendableException extends Exception {
        private static final long serialVersionUID = 1L;

        UnsendableException(Throwable cause) {
            super(cause);
        }
    }

    static PublishResult judge(Throwable error) {
        String reason = Text.reason(error);
        if (isBadSchema(error)) {
            return PublishResult.rejected(reason.contains(SCHEMA_DUMP) ? SCHEMA_REFUSED : reason);
        }
        if (isTooLarge(error)
                || has(error, UnsendableException.class)
                || has(error, SchemaSerializationException.class)) {
            return PublishResult.rejected(reason);
        }
        if (has(error, PulsarClientException.ProducerQueueIsFullError.class)
                || has(error, PulsarClientException.MemoryBufferIsFullError.class)) {
            return PublishResult.notSent(reason);
        }
        return PublishResult.unknown(
                has(error, PulsarClientException.TimeoutException.class) ? reason + TIMEOUT_CAUSES : reason);
    }

    static boolean isBadSchema(Throwable error) {
        return has(error, PulsarClientException.IncompatibleSchemaException.class);
    }

    /** Whether the broker has answered that this topic takes no producer, which a quick retry will not change. */
    static boolean isTopicRefused(Throwable error) {
        return TOPIC_REFUSALS.stream().anyMatch(kind -> has(error, kind));
    }

    /** Whether a producer was refused because its name is taken, or because the topic has too many. */
    static boolean isBusy(Throwable error) {
        return has(error, PulsarClientException.ProducerBusyException.class);
    }

    /** Only the text tells this from a name that is taken. */
    static boolean isProducerLimit(Throwable error) {
        return isBusy(error) && Text.reason(error).contains("producers limit");
    }

    /** The broker's answer to an entry over the topic's own size limit. */
    static boolean isRefusedByPolicy(Throwable error) {
        return has(error, PulsarClientException.NotAllowedException.class);
    }

    /** That, or the client's answer to an entry over the broker's limit. */
    static boolean isTooLarge(Throwable error) {
        return isRefusedByPolicy(error) || has(error, PulsarClientException.InvalidMessageException.class);
    }

    private static boolean has(Throwable error, Class<? extends Throwable> kind) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (kind.isInstance(cause)) {
                return true;
            }
        }
        return false;
    }
}
