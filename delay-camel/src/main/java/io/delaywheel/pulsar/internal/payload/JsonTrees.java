package io.delaywheel.pulsar.internal.payload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import org.apache.pulsar.common.schema.SchemaInfo;

/**
 * Guards JSON trees such as {@code JsonNode}. Pulsar's client has a renamed Jackson of its own, which does not know the
 * application's trees: it writes the answers of {@code isArray()} and the like, and none of the content.
 */
public final class JsonTrees {

    /** The {@code toString()} of each is its JSON. */
    private static final List<String> TREES = List.of(
            "com.fasterxml.jackson.databind.JsonNode",
            "tools.jackson.databind.JsonNode",
            "com.google.gson.JsonElement",
            "jakarta.json.JsonValue",
            "kotlinx.serialization.json.JsonElement",
            "org.json.JSONObject",
            "org.json.JSONArray");

    /** Members of a {@code JsonNode} that was taken for a bean. Inside a JSON text the quotes would be escaped. */
    private static final List<String> MEMBERS_OF_A_NODE =
            List.of("\"floatingPointNumber\":", "\"missingNode\":", "\"nodeType\":");

    private static final ClassValue<Boolean> IS_TREE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return OptionalTypes.isAny(type, TREES);
        }
    };

    private JsonTrees() {}

    public static boolean isTree(Class<?> type) {
        return IS_TREE.get(type);
    }

    /** Whether a {@code JsonNode} lost its content in this JSON. Only the result shows one in a field of any type. */
    public static boolean isLostIn(byte[] json) {
        String text = new String(json, ISO_8859_1);
        return MEMBERS_OF_A_NODE.stream().allMatch(text::contains);
    }

    /** Whether an Avro schema has a field for a {@code JsonNode}, which Avro takes for a record with no fields. */
    static boolean isFieldOf(SchemaInfo avro) {
        return avro.getSchemaDefinition().contains(".jackson.databind\"");
    }
}
