package io.delaywheel.pulsar;

import java.util.UUID;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.api.Schema;

/** What a reader reads, and with what. The topic is a full name. */
record Source<T>(
        Supplier<? extends PulsarClient> client,
        String topic,
        Schema<T> schema,
        CompactedOptions options,
        Counts counts) {

    ReaderBuilder<T> newReader(String partition) {
        ReaderBuilder<T> reader = client.get()
                .newReader(schema)
                .topic(partition)
                .subscriptionName(newSubscriptionName())
                .receiverQueueSize(options.receiverQueueSize());
        CryptoKeyReader keys = options.cryptoKeyReader();
        return keys == null ? reader : reader.cryptoKeyReader(keys);
    }

    String newSubscriptionName() {
        return options.subscriptionPrefix() + "-" + UUID.randomUUID();
    }
}
