package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static io.delaywheel.pulsar.CompactedTopic.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.ConsumerInterceptor;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A compaction that finishes at a chosen message of a pass, which the seeded races reach only by luck. */
@Timeout(120)
class CompactedReplayTest {

    private final AtomicReference<ThrowingCallable> atKeyA = new AtomicReference<>();

    @Test
    void aDeleteThatASecondCompactionRemovesDuringAReplayIsReported() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain();
                CompactedConsumerTemplate lagging = new CompactedConsumerTemplate(
                        intercepted(), CompactedOptions.defaults().withReceiverQueueSize(1))) {
            topic.write("A=1", "B=1", "C=1", "D=1");
            CompactedReader<String> reader = lagging.open(topic.name, Schema.STRING);
            assertThat(drain(reader)).containsExactly("A=1", "B=1", "C=1", "D=1");
            topic.write("E=1", "F=1", "F=2", "G=1");
            topic.compact();

            atKeyA.set(() -> {
                topic.write("A=", "G=2");
                topic.compact();
            });
            List<String> updates = drain(reader);

            assertThat(atKeyA).hasNullValue();
            assertThat(updates).containsExactlyInAnyOrder("E=1", "F=2", "G=2", "A=");
        }
    }

    /** The real client, whose consumers run {@link #atKeyA} once. */
    private PulsarClient intercepted() {
        return proxy(PulsarClient.class, (client, method, arguments) -> {
            Object result = method.invoke(CLIENT, arguments);
            return result instanceof ConsumerBuilder<?> builder ? intercept(builder) : result;
        });
    }

    @SuppressWarnings("unchecked") // the interceptor returns the message that it is given
    private <T> ConsumerBuilder<T> intercept(ConsumerBuilder<T> builder) {
        return builder.intercept((ConsumerInterceptor<T>) proxy(
                ConsumerInterceptor.class, (self, method, arguments) -> {
                    if (!method.getName().equals("beforeConsume")
                            && !method.getName().equals("onArrival")) {
                        return null;
                    }
                    Message<?> message = (Message<?>) arguments[1];
                    if (method.getName().equals("beforeConsume")
                            && message.getKey().equals("A")
                            && atKeyA.get() != null) {
                        assertThatNoException().isThrownBy(atKeyA.getAndSet(null));
                    }
                    return message;
                }));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
