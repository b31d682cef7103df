package io.delaywheel.spring.internal.listener;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedHandler;
import io.delaywheel.pulsar.CompactedListener;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.spi.Checkpoint;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/** One annotated method with its attributes resolved and checked. */
record ListenerPlan(
        String label,
        String topic,
        Schema<Object> schema,
        CompactedOptions options,
        @Nullable Checkpoint checkpoint,
        CompactedHandler<Object> handler,
        boolean awaited) {

    CompactedListener start(CompactedConsumerTemplate template) {
        CompactedConsumerTemplate own = template.withOptions(options);
        return checkpoint == null ? own.listen(topic, schema, handler) : own.resume(topic, schema, checkpoint, handler);
    }
}
