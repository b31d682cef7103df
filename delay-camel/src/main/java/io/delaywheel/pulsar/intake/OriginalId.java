package io.delaywheel.pulsar.intake;

import io.delaywheel.DelayId;
import io.delaywheel.pulsar.internal.intake.ClientInsides;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Gives a consumer the id that the producer got from {@code send()}.
 *
 * <pre>{@code
 * Message<Order> message = consumer.receive();
 * MessageId sent = OriginalId.of(message);
 * consumer.acknowledge(message);
 * }</pre>
 */
public final class OriginalId {

    private static final Pattern ID = Pattern.compile("(\\d{1,18}):(\\d{1,18}):(-1|\\d{1,9})(?::(\\d{1,9}))?");

    private OriginalId() {}

    /**
     * The original id of a message that came through intake, and the message's own id otherwise. Acknowledge the
     * message itself: the original id names an entry that this consumer was never sent.
     */
    public static MessageId of(Message<?> message) {
        String text = message.getProperty(DelayId.PROPERTY);
        MessageId original = text == null ? null : parse(text);
        return original == null ? message.getMessageId() : original;
    }

    private static @Nullable MessageId parse(String text) {
        int split = text.indexOf(';');
        if (split < 0) {
            return entry(text);
        }
        MessageId firstChunk = entry(text.substring(0, split));
        MessageId lastChunk = entry(text.substring(split + 1));
        return firstChunk == null || lastChunk == null ? null : ClientInsides.chunkedId(firstChunk, lastChunk);
    }

    private static @Nullable MessageId entry(String text) {
        Matcher id = ID.matcher(text);
        if (!id.matches()) {
            return null;
        }
        long ledger = Long.parseLong(id.group(1));
        long entry = Long.parseLong(id.group(2));
        int partition = Integer.parseInt(id.group(3));
        return ClientInsides.id(ledger, entry, partition, id.group(4) == null ? -1 : Integer.parseInt(id.group(4)));
    }
}
