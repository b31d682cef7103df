package io.delaywheel.spring.integration;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Checkpoints;
import io.delaywheel.Payload;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedHandler;
import io.delaywheel.pulsar.CompactedListener;
import io.delaywheel.pulsar.Update;
import io.delaywheel.spi.Checkpoint;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;
import org.springframework.core.AttributeAccessor;
import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessagingException;

/**
 * Sends the latest value of every live key of a compacted topic, and then every change, with the headers of {@link
 * Compacted}. It keeps the promise of {@link CompactedConsumerTemplate}, up to the first channel that queues.
 *
 * <p>When the flow throws, the key is sent again after a pause with its then-latest value, unless an error channel takes
 * the failure and there is no checkpoint. That channel also gets values that do not decode, and failed freshness checks.
 */
public class CompactedMessageProducer<T> extends MessageProducerSupport {

    private final String topic;
    private final Schema<T> schema;
    private final Set<Thread> failed = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private @Nullable Supplier<? extends Collection<String>> knownKeys;
    private Runnable onCaughtUp = () -> {};
    private @Nullable String checkpointName;
    private @Nullable Checkpoint checkpoint;
    private @Nullable CompactedConsumerTemplate template;
    private volatile @Nullable CompactedListener listener;

    public CompactedMessageProducer(String topic, Schema<T> schema) {
        this.topic = topic;
        this.schema = schema;
    }

    /** The keys that the flow holds already, asked for at each start. Those that are gone come as deletes. */
    public void setKnownKeys(Supplier<? extends Collection<String>> knownKeys) {
        this.knownKeys = knownKeys;
    }

    /** Sends each message in a transaction that also moves a checkpoint, so that a restart brings only what has changed. */
    public void setCheckpoint(String name) {
        this.checkpointName = name;
    }

    /** Runs once after each start, when every key that was live at that start has been sent. */
    public void setOnCaughtUp(Runnable onCaughtUp) {
        this.onCaughtUp = onCaughtUp;
    }

    /** The template to read with, in place of the application's one bean. */
    public void setTemplate(CompactedConsumerTemplate template) {
        this.template = template;
    }

    /** Whether it is running, and has sent every key that was live at its start. */
    public boolean isCaughtUp() {
        CompactedListener running = listener;
        return running != null && running.isCaughtUp();
    }

    @Override
    public String getComponentType() {
        return "compacted:inbound-channel-adapter";
    }

    @Override
    protected void onInit() {
        super.onInit();
        if (template == null) {
            template = getBeanFactory().getBean(CompactedConsumerTemplate.class);
        }
        if (checkpointName != null) {
            if (knownKeys != null) {
                throw new IllegalArgumentException("The checkpoint " + Text.quote(checkpointName)
                        + " knows the keys that the flow holds. Leave knownKeys out.");
            }
            checkpoint = getBeanFactory()
                    .getBeanProvider(Checkpoints.class)
                    .getIfAvailable(() -> {
                        throw new IllegalStateException("The checkpoint " + Text.quote(checkpointName)
                                + " needs the wheel's database. Leave delay.enabled on.");
                    })
                    .named(checkpointName);
        }
    }

    @Override
    protected void doStart() {
        CompactedConsumerTemplate reading = requireNonNull(template, "The adapter is not initialised. Make it a bean.");
        listener = checkpoint != null
                ? reading.resume(topic, schema, checkpoint, new ChannelHandler())
                : reading.listen(topic, schema, knownKeys == null ? List.of() : knownKeys.get(), new ChannelHandler());
    }

    @Override
    protected void doStop() {
        CompactedListener running = listener;
        listener = null;
        if (running != null) {
            running.close();
        }
    }

    /** The adapter is asked for these only when it reports a failure, which the error channel then swallows. */
    @Override
    protected AttributeAccessor getErrorMessageAttributes(@Nullable Message<?> message) {
        if (checkpoint != null) {
            failed.add(Thread.currentThread());
        }
        return super.getErrorMessageAttributes(message);
    }

    private Message<?> toMessage(Update<T> update, Object payload) {
        return getMessageBuilderFactory()
                .withPayload(payload)
                .setHeader(Compacted.TOPIC, update.topic())
                .setHeader(Compacted.KEY, update.key())
                .setHeader(Compacted.DELETED, update.isDeleted())
                .setHeader(Compacted.PROPERTIES, update.properties())
                .setHeader(Compacted.PUBLISH_TIME, update.publishTime().orElse(null))
                .setHeader(Compacted.EVENT_TIME, update.eventTime().orElse(null))
                .build();
    }

    private final class ChannelHandler implements CompactedHandler<T> {

        @Override
        public void onUpdate(Update<T> update) {
            T value = update.value();
            failed.remove(Thread.currentThread());
            Message<?> message = toMessage(update, value == null ? Payload.delete() : value);
            sendMessage(message);
            if (failed.remove(Thread.currentThread())) {
                throw new IllegalStateException("The flow failed, and its checkpoint does not pass the key.");
            }
        }

        @Override
        public void onCaughtUp() {
            onCaughtUp.run();
        }

        @Override
        public void onUndecodable(Update<T> update) {
            Message<?> bad = toMessage(update, update);
            sendErrorMessageIfNecessary(
                    bad, new MessagingException(bad, update.failure().orElseThrow()));
        }

        @Override
        public void onReadFailure(RuntimeException failure) {
            sendErrorMessageIfNecessary(null, failure);
        }
    }
}
