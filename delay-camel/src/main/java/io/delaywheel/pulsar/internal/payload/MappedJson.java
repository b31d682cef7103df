package io.delaywheel.pulsar.internal.payload;

import io.delaywheel.pulsar.payload.JsonReader;
import io.delaywheel.pulsar.payload.JsonWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SchemaSerializationException;
import org.apache.pulsar.client.api.schema.SchemaDefinition;
import org.apache.pulsar.client.api.schema.SchemaReader;
import org.apache.pulsar.client.api.schema.SchemaWriter;

/** The JSON of one class, written and read by the application's mapper. */
public record MappedJson<T>(Class<T> type, JsonWriter writer, JsonReader reader)
        implements SchemaWriter<T>, SchemaReader<T> {

    /** Its definition is that of {@code Schema.JSON(type)}, so topics take the one where they take the other. */
    public Schema<T> schema() {
        return Schema.JSON(SchemaDefinition.<T>builder()
                .withPojo(type)
                .withSchemaWriter(this)
                .withSchemaReader(this)
                .build());
    }

    @Override
    public byte[] write(T value) {
        try {
            return writer.write(value);
        } catch (IOException | RuntimeException e) {
            throw new SchemaSerializationException(e);
        }
    }

    @Override
    public T read(byte[] bytes, int offset, int length) {
        try {
            return type.cast(reader.read(Arrays.copyOfRange(bytes, offset, offset + length), type));
        } catch (IOException | RuntimeException e) {
            throw new SchemaSerializationException(e);
        }
    }

    @Override
    public T read(InputStream in) {
        try {
            return read(in.readAllBytes());
        } catch (IOException e) {
            throw new SchemaSerializationException(e);
        }
    }
}
