package io.delaywheel.pulsar.internal.memory;

import io.delaywheel.internal.Text;
import java.util.Locale;
import java.util.Map;
import org.apache.pulsar.client.api.Message;
import org.springframework.util.unit.DataSize;

/** Sizes in bytes: of messages on the heap, and as users write and read them. */
public final class Sizes {

    private static final long MEGABYTE = 1024 * 1024;

    /** The client's objects around one received message, on a 64-bit JVM with compressed references. */
    private static final int MESSAGE_BYTES = 600;

    private static final int PROPERTY_BYTES = 150;

    private Sizes() {}

    /** About what a received message takes of the heap. */
    public static long ofMessage(Message<?> message) {
        return MESSAGE_BYTES + (message.hasKey() ? message.getKey().length() : 0) + ofContent(message);
    }

    /** The same for its payload and properties alone. */
    public static long ofContent(Message<?> message) {
        long bytes = message.size();
        for (Map.Entry<String, String> property : message.getProperties().entrySet()) {
            bytes += PROPERTY_BYTES
                    + property.getKey().length()
                    + property.getValue().length();
        }
        return bytes;
    }

    /** Reads a size such as {@code 64MB}, in either case. */
    public static long parse(String name, String text) {
        try {
            return DataSize.parse(text.toUpperCase(Locale.ROOT)).toBytes();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    name + " is " + Text.quote(text) + ". Write a whole number with KB, MB or GB, such as 64MB.", e);
        }
    }

    /** Returns a memory limit that can work. Zero stands for one that follows the heap. */
    public static long checkLimit(String name, long bytes) {
        if (bytes != 0 && bytes < MEGABYTE) {
            throw new IllegalArgumentException(name + " is " + bytes
                    + " bytes. Give 1MB or more, with its unit, or leave it out to follow the heap.");
        }
        return bytes;
    }

    public static String text(long bytes) {
        return String.format(Locale.ROOT, "%.1f MB", (double) bytes / MEGABYTE);
    }
}
