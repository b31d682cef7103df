package io.delaywheel;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An encoded value.
 *
 * @param bytes the value, or null for a delete on a compacted topic; it must not be changed afterwards
 * @param schema the schema that it was written with, or null for plain bytes
 */
@SuppressWarnings("ArrayRecordComponent") // compared by content, and too large to copy
public record Payload(byte @Nullable [] bytes, @Nullable PayloadSchema schema) {

    /** Plain bytes with no schema. */
    public static Payload of(byte[] bytes) {
        return new Payload(bytes, null);
    }

    /** A null value, which removes its key from a compacted topic. */
    public static Payload delete() {
        return new Payload(null, null);
    }

    /** The number of bytes. */
    public int size() {
        return bytes == null ? 0 : bytes.length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Payload payload
                && Arrays.equals(bytes, payload.bytes)
                && Objects.equals(schema, payload.schema);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Never shows the content, so that a payload cannot reach a log by accident. */
    @Override
    public String toString() {
        return bytes == null ? "Payload[delete]" : "Payload[" + bytes.length + " bytes]";
    }
}
