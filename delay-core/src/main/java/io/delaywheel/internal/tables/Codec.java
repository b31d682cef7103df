package io.delaywheel.internal.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.delaywheel.Metadata;
import io.delaywheel.PayloadSchema;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The stored forms of metadata and schemas: a run of fields, each a one-byte tag, a four-byte big-endian length and
 * that many bytes. Text is UTF-8. A property is a name field followed by a value field.
 */
public final class Codec {

    private static final byte KEY = 1;
    private static final byte BINARY_KEY = 2;
    private static final byte ORDERING_KEY = 3;
    private static final byte EVENT_TIME = 4;
    private static final byte PROPERTY_NAME = 5;
    private static final byte PROPERTY_VALUE = 6;
    private static final byte SCHEMA_TYPE = 7;
    private static final byte SCHEMA_NAME = 8;
    private static final byte SCHEMA_DEFINITION = 9;

    private Codec() {}

    /** Null where there is nothing to store. */
    public static byte @Nullable [] encode(Metadata metadata) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        if (metadata.key() != null) {
            write(out, metadata.binaryKey() ? BINARY_KEY : KEY, metadata.key().getBytes(UTF_8));
        }
        if (metadata.orderingKey() != null) {
            write(out, ORDERING_KEY, metadata.orderingKey());
        }
        if (metadata.eventTime() != null) {
            write(
                    out,
                    EVENT_TIME,
                    ByteBuffer.allocate(Long.BYTES)
                            .putLong(metadata.eventTime().toEpochMilli())
                            .array());
        }
        write(out, metadata.properties());
        return out.size() == 0 ? null : out.toByteArray();
    }

    /** Stored metadata with further properties, which win over those of the same name. */
    static byte[] append(byte @Nullable [] stored, Map<String, String> properties) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        if (stored != null) {
            out.writeBytes(stored);
        }
        write(out, properties);
        return out.toByteArray();
    }

    /** Equal schemas give equal bytes. */
    static byte[] encode(PayloadSchema schema) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        write(out, SCHEMA_TYPE, schema.type().getBytes(UTF_8));
        write(out, SCHEMA_NAME, schema.name().getBytes(UTF_8));
        write(out, SCHEMA_DEFINITION, schema.definition());
        write(out, new TreeMap<>(schema.properties()));
        return out.toByteArray();
    }

    static Metadata decodeMetadata(byte @Nullable [] stored) {
        if (stored == null) {
            return Metadata.NONE;
        }
        Fields fields = new Fields(stored);
        boolean binaryKey = fields.get(BINARY_KEY) != null;
        byte[] key = fields.get(binaryKey ? BINARY_KEY : KEY);
        byte[] eventTime = fields.get(EVENT_TIME);
        return new Metadata(
                key == null ? null : new String(key, UTF_8),
                binaryKey,
                fields.get(ORDERING_KEY),
                eventTime == null
                        ? null
                        : Instant.ofEpochMilli(ByteBuffer.wrap(eventTime).getLong()),
                fields.properties);
    }

    static PayloadSchema decodeSchema(byte[] stored) {
        Fields fields = new Fields(stored);
        return new PayloadSchema(
                new String(requireNonNull(fields.get(SCHEMA_TYPE)), UTF_8),
                new String(requireNonNull(fields.get(SCHEMA_NAME)), UTF_8),
                requireNonNull(fields.get(SCHEMA_DEFINITION)),
                fields.properties);
    }

    private static void write(ByteArrayOutputStream out, Map<String, String> properties) {
        properties.forEach((name, value) -> {
            write(out, PROPERTY_NAME, name.getBytes(UTF_8));
            write(out, PROPERTY_VALUE, value.getBytes(UTF_8));
        });
    }

    private static void write(ByteArrayOutputStream out, byte tag, byte[] value) {
        out.write(tag);
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value.length).array());
        out.writeBytes(value);
    }

    private static final class Fields {
        private final Map<Byte, byte[]> byTag = new HashMap<>();
        private final Map<String, String> properties = new LinkedHashMap<>();

        Fields(byte[] stored) {
            ByteBuffer in = ByteBuffer.wrap(stored);
            while (in.hasRemaining()) {
                byte tag = in.get();
                int length = in.getInt();
                byte[] value = new byte[Objects.checkIndex(length, in.remaining() + 1)];
                in.get(value);
                if (tag == PROPERTY_VALUE) {
                    properties.put(new String(requireNonNull(get(PROPERTY_NAME)), UTF_8), new String(value, UTF_8));
                } else {
                    byTag.put(tag, value);
                }
            }
        }

        byte @Nullable [] get(byte tag) {
            return byTag.get(tag);
        }
    }
}
