package io.delaywheel.benchmarks.app;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The message that every system carries. Its payload holds its number and due time, then random filling. */
public record Probe(String topic, int number, long dueMillis, Shape shape) {

    static final ZoneId ZONE = ZoneId.of("Europe/Paris");
    private static final int BYTES = 256;
    private static final int LARGE_BYTES = 5_000_000;
    private static final int GROUPS = 10_000;
    private static final int NOTE_LENGTH = 172;
    private static final String FILLING = Base64.getEncoder().encodeToString(random(0, 2 * GROUPS));
    private static final JsonFactory JSON = new JsonFactory();

    /** The payload of a {@link Shape#NAMED} message. */
    public record OrderTimeout(int number, long dueMillis, String orderId, String note) {}

    /** What a consumer needs of a payload. */
    public record Label(int number, long dueMillis) {}

    /** The payload of any shape but {@link Shape#NAMED}. */
    public byte[] payload() {
        byte[] bytes = random(number, shape == Shape.LARGE ? LARGE_BYTES : BYTES);
        ByteBuffer.wrap(bytes).putInt(number).putLong(dueMillis);
        return bytes;
    }

    public OrderTimeout order() {
        int from = number % GROUPS;
        return new OrderTimeout(number, dueMillis, orderId(), FILLING.substring(from, from + NOTE_LENGTH));
    }

    /** In no order, as random ids are, so that an index on it is written all over. */
    private String orderId() {
        long run = new SplittableRandom(31 * dueMillis + topic.hashCode()).nextLong();
        return HexFormat.of().toHexDigits(new SplittableRandom(run + number).nextLong());
    }

    @Nullable
    String key() {
        return switch (shape) {
            case NAMED, SERIES -> orderId();
            case KEYED -> "key-" + number % GROUPS;
            case BARE, LARGE -> null;
        };
    }

    /** The first time of a {@link Shape#SERIES}, in its zone. */
    ZonedDateTime first() {
        return Instant.ofEpochMilli(dueMillis).atZone(ZONE);
    }

    String name() {
        return "timeout:" + orderId();
    }

    String tag() {
        return "customer:" + number % GROUPS;
    }

    /** Reads a payload of any shape. No number is large enough to start with a brace. */
    public static Label label(byte[] payload) throws IOException {
        if (payload[0] != '{') {
            ByteBuffer bytes = ByteBuffer.wrap(payload);
            return new Label(bytes.getInt(), bytes.getLong());
        }
        int number = -1;
        long dueMillis = -1;
        try (JsonParser parser = JSON.createParser(payload)) {
            while (number < 0 || dueMillis < 0) {
                if (parser.nextValue() == null) {
                    throw new IOException("A JSON payload lacks its number or due time.");
                } else if ("number".equals(parser.currentName())) {
                    number = parser.getIntValue();
                } else if ("dueMillis".equals(parser.currentName())) {
                    dueMillis = parser.getLongValue();
                }
            }
        }
        return new Label(number, dueMillis);
    }

    private static byte[] random(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }
}
