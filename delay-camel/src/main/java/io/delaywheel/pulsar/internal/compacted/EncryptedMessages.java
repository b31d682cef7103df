package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.common.api.EncryptionContext;

/** Messages that cannot be decrypted. They replace older values all the same, and so must not go unseen. */
public final class EncryptedMessages {

    /** By default the client passes over such a message in silence. */
    static final ConsumerCryptoFailureAction ON_FAILURE = ConsumerCryptoFailureAction.CONSUME;

    public static final String FIX = "Give the cryptoKeyReader option the private key that it was encrypted for.";

    /** Why the value of a message that is still encrypted does not decode. */
    public static final class NoKeyToDecryptException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private EncryptedMessages() {}

    static boolean isStillEncrypted(Message<?> message) {
        return message.getEncryptionCtx()
                .filter(context -> !MarkingDecrypter.DECRYPTED.equals(context.getAlgorithm()))
                .isPresent();
    }

    /** Whether it was encrypted together with others, whether or not it has been decrypted since. */
    static boolean isOfEncryptedBatch(Message<?> message) {
        return message.getEncryptionCtx()
                .flatMap(EncryptionContext::getBatchSize)
                .isPresent();
    }

    /** A batch is encrypted together with its message keys, so any value may be stale because of it. */
    static void requireVisibleKeys(String partition, Message<?> message) {
        if (isStillEncrypted(message) && isOfEncryptedBatch(message)) {
            throw new ScanException(
                    Reason.REFUSED,
                    "Cannot read " + Text.quote(partition) + ": the batch " + message.getMessageId()
                            + " cannot be decrypted, and may replace any value. " + FIX,
                    null);
        }
    }
}
