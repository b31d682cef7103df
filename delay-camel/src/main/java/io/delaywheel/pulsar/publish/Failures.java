package io.delaywheel.pulsar.publish;

import io.delaywheel.internal.Text;
import io.delaywheel.spi.PublishResult;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SchemaSerializationException;

/** Reads Pulsar's errors. Whatever is not known to be harmless or hopeless counts as possibly stored. */
final class Failures {

    private Failures() {}

    static PublishResult judge(Throwable error) {
        String reason = Text.reason(error);
        if (isBadSchema(error)
                || isRefusedByPolicy(error)
                || has(error, PulsarClientException.InvalidMessageException.class)
                || has(error, SchemaSerializationException.class)) {
            return PublishResult.rejected(reason);
        }
        if (has(error, PulsarClientException.ProducerQueueIsFullError.class)
                || has(error, PulsarClientException.MemoryBufferIsFullError.class)) {
            return PublishResult.notSent(reason);
        }
        return PublishResult.unknown(reason);
    }

    static boolean isBadSchema(Throwable error) {
        return has(error, PulsarClientException.IncompatibleSchemaException.class);
    }

    static boolean isNameBusy(Throwable error) {
        return has(error, PulsarClientException.ProducerBusyException.class);
    }

    /** The broker's answer to an entry over the topic's own size limit. */
    static boolean isRefusedByPolicy(Throwable error) {
        return has(error, PulsarClientException.NotAllowedException.class);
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
