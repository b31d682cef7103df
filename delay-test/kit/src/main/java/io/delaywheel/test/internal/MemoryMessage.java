package io.delaywheel.test.internal;

import static java.util.Objects.requireNonNull;

import io.delaywheel.spi.Delivery;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.Optional;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.internal.DefaultImplementation;

/** A delivery as a reader of compacted topics sees it. Pulsar's interface differs between clients, so it is a proxy. */
final class MemoryMessage {

    private MemoryMessage() {}

    @SuppressWarnings("unchecked") // its value comes from the schema
    static <T> Message<T> of(CapturedMessage captured, long ledger, long entry, Schema<T> schema) {
        Delivery message = captured.message();
        Instant eventTime = message.metadata().eventTime();
        return (Message<T>) Proxy.newProxyInstance(
                Message.class.getClassLoader(),
                new Class<?>[] {Message.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "getKey" -> message.metadata().key();
                    case "getValue" -> schema.decode(message.payload().bytes());
                    case "size" -> message.payload().size();
                    case "getProperties" -> message.properties();
                    case "getPublishTime" ->
                        requireNonNull(captured.deliveredAt()).toEpochMilli();
                    case "getEventTime" -> eventTime == null ? 0L : eventTime.toEpochMilli();
                    case "getEncryptionCtx" -> Optional.empty();
                    case "getMessageId" ->
                        DefaultImplementation.getDefaultImplementation().newMessageId(ledger, entry, -1);
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }
}
