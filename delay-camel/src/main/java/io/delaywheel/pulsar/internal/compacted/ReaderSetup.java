package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.pulsar.CompactedOptions;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionMode;

/** The topic that a reader reads, by its full name, with the client, schema, options, counters and memory to use. */
public record ReaderSetup<T>(
        Supplier<? extends PulsarClient> client,
        String topic,
        Schema<T> schema,
        CompactedOptions options,
        ReadCounters counts,
        CompactionRisks risks,
        ReaderMemory memory) {

    /** The same for another reader that holds only the values there is room for. */
    public ReaderSetup<T> withOwnMemory() {
        return new ReaderSetup<>(
                client,
                topic,
                schema,
                options,
                counts,
                risks,
                new ReaderMemory(topic, options, ReaderMemory.Values.FETCHED_AGAIN));
    }

    ReaderBuilder<T> newReader(String partition) {
        ReaderBuilder<T> reader = client.get()
                .newReader(schema)
                .topic(partition)
                .subscriptionName(newSubscriptionName())
                .cryptoFailureAction(EncryptedMessages.ON_FAILURE);
        CryptoKeyReader keys = options.cryptoKeyReader();
        return keys == null ? reader : MarkingDecrypter.install(reader, partition, keys);
    }

    ConsumerBuilder<T> newConsumer(String partition) {
        ConsumerBuilder<T> consumer = client.get()
                .newConsumer(schema)
                .topic(partition)
                .subscriptionName(newSubscriptionName())
                .subscriptionMode(SubscriptionMode.NonDurable)
                .cryptoFailureAction(EncryptedMessages.ON_FAILURE);
        CryptoKeyReader keys = options.cryptoKeyReader();
        return keys == null ? consumer : MarkingDecrypter.install(consumer, partition, keys);
    }

    private String newSubscriptionName() {
        return options.subscriptionPrefix() + "-" + UUID.randomUUID();
    }
}
