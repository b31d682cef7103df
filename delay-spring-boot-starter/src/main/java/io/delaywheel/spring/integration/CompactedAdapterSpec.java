package io.delaywheel.spring.integration;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import java.util.Collection;
import java.util.function.Supplier;
import org.springframework.integration.dsl.MessageProducerSpec;

/** Sets up a {@link CompactedMessageProducer}. */
public final class CompactedAdapterSpec<T>
        extends MessageProducerSpec<CompactedAdapterSpec<T>, CompactedMessageProducer<T>> {

    private final CompactedMessageProducer<T> producer;

    CompactedAdapterSpec(CompactedMessageProducer<T> producer) {
        super(producer);
        this.producer = producer;
    }

    /** The keys that the flow holds already, asked for at each start. Those that are gone come as deletes. */
    public CompactedAdapterSpec<T> knownKeys(Supplier<? extends Collection<String>> knownKeys) {
        producer.setKnownKeys(knownKeys);
        return this;
    }

    /** Sends each message in a transaction that also moves a checkpoint, so that a restart brings only what has changed. */
    public CompactedAdapterSpec<T> checkpoint(String name) {
        producer.setCheckpoint(name);
        return this;
    }

    /** Runs once after each start, when every key that was live at that start has been sent. */
    public CompactedAdapterSpec<T> onCaughtUp(Runnable action) {
        producer.setOnCaughtUp(action);
        return this;
    }

    /** The template to read with, in place of the application's one bean. */
    public CompactedAdapterSpec<T> template(CompactedConsumerTemplate template) {
        producer.setTemplate(template);
        return this;
    }
}
