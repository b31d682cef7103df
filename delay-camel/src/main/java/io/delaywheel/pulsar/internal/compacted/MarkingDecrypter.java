package io.delaywheel.pulsar.internal.compacted;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.impl.crypto.MessageCryptoBc;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/**
 * Pulsar's own decryption, which also marks each message that it has decrypted. A client before 4.1 hands over one that
 * it could not decrypt with nothing to tell it apart.
 */
final class MarkingDecrypter extends MessageCryptoBc {

    /** Takes the place of the algorithm's name in the message's encryption context. */
    static final String DECRYPTED = "decrypted";

    private MarkingDecrypter(String partition) {
        super(partition, false);
    }

    static <T> ConsumerBuilder<T> install(ConsumerBuilder<T> consumer, String partition, CryptoKeyReader keys) {
        return consumer.cryptoKeyReader(keys).messageCrypto(new MarkingDecrypter(partition));
    }

    static <T> ReaderBuilder<T> install(ReaderBuilder<T> reader, String partition, CryptoKeyReader keys) {
        return reader.cryptoKeyReader(keys).messageCrypto(new MarkingDecrypter(partition));
    }

    @Override
    public boolean decrypt(Supplier<MessageMetadata> metadata, ByteBuffer in, ByteBuffer out, CryptoKeyReader keys) {
        boolean decrypted = super.decrypt(metadata, in, out, keys);
        if (decrypted) {
            metadata.get().setEncryptionAlgo(DECRYPTED);
        }
        return decrypted;
    }
}
