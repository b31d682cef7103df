package io.delaywheel.pulsar.internal.schema;

import java.lang.reflect.InvocationTargetException;
import java.util.List;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;

/**
 * The definition of a JSON, Avro or Protobuf schema, which Pulsar keeps in Avro's language. It calls the validator that
 * the broker calls. That is done by reflection, since most clients carry their Avro under another package name.
 *
 * @param parsed Avro's own {@code Schema}, whose equality is the broker's too
 */
record AvroDefinition(Object parsed) {

    static boolean describes(SchemaType type) {
        return type == SchemaType.JSON || type == SchemaType.AVRO || type == SchemaType.PROTOBUF;
    }

    static AvroDefinition of(SchemaInfo info) {
        SchemaInfo definition = SchemaInfo.builder()
                .name("")
                .type(SchemaType.JSON)
                .schema(info.getSchema())
                .build();
        return new AvroDefinition(Schema.generic(definition).getNativeSchema().orElseThrow());
    }

    /** The full name of the record, which is that of its class. */
    String name() {
        try {
            return (String) avro("Schema").getMethod("getFullName").invoke(parsed);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    boolean canRead(AvroDefinition written) {
        try {
            Class<?> builderType = avro("SchemaValidatorBuilder");
            Object builder = builderType.getConstructor().newInstance();
            builderType.getMethod("canReadStrategy").invoke(builder);
            Object validator = builderType.getMethod("validateLatest").invoke(builder);
            avro("SchemaValidator")
                    .getMethod("validate", avro("Schema"), Iterable.class)
                    .invoke(validator, parsed, List.of(written.parsed));
            return true;
        } catch (InvocationTargetException unreadable) {
            return false;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private Class<?> avro(String simpleName) throws ClassNotFoundException {
        Class<?> known = parsed.getClass();
        return Class.forName(known.getPackageName() + "." + simpleName, true, known.getClassLoader());
    }
}
