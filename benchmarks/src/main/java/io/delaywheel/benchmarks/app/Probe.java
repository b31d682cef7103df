package io.delaywheel.benchmarks.app;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The message that every system carries. Its payload holds its number and due time, then random bytes. */
public record Probe(
        String topic, int number, long dueMillis, @Nullable String key) {

    public static final int BYTES = 256;

    public byte[] payload() {
        byte[] bytes = new byte[BYTES];
        new SplittableRandom(number).nextBytes(bytes);
        ByteBuffer.wrap(bytes).putInt(number).putLong(dueMillis);
        return bytes;
    }

    public static int number(byte[] payload) {
        return ByteBuffer.wrap(payload).getInt(0);
    }

    public static long dueMillis(byte[] payload) {
        return ByteBuffer.wrap(payload).getLong(Integer.BYTES);
    }
}
