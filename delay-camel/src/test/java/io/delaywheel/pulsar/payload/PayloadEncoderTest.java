package io.delaywheel.pulsar.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PayloadEncoderTest {

    private final PayloadEncoder encoder = new PayloadEncoder();

    public record Order(String id, long cents) {}

    /** In the shape that Avro's compiler generates. */
    public static class Price extends SpecificRecordBase {
        public static final org.apache.avro.Schema SCHEMA$ =
                SchemaBuilder.record("Price").fields().requiredLong("cents").endRecord();

        private long cents = 7;

        @Override
        public org.apache.avro.Schema getSchema() {
            return SCHEMA$;
        }

        @Override
        public Object get(int field) {
            return cents;
        }

        @Override
        public void put(int field, Object value) {
            cents = (Long) value;
        }
    }

    static Stream<Arguments> values() {
        return Stream.of(
                arguments("téa", Schema.STRING),
                arguments(true, Schema.BOOL),
                arguments(7, Schema.INT32),
                arguments(7L, Schema.INT64),
                arguments(0.5, Schema.DOUBLE),
                arguments(Instant.EPOCH, Schema.INSTANT),
                arguments(new Order("o1", 2), Schema.JSON(Order.class)),
                arguments(new Price(), Schema.AVRO(Price.class)),
                arguments(new KeyValue<>("k", 7), Schema.KeyValue(Schema.STRING, Schema.INT32)));
    }

    @ParameterizedTest
    @MethodSource("values")
    void aValueIsWrittenAsATypedProducerWouldWriteIt(Object value, Schema<Object> schema) {
        Payload payload = encoder.encode(value, SchemaType.NONE).payload();

        assertThat(payload.bytes()).isEqualTo(schema.encode(value));
        assertThat(payload.schema().type())
                .isEqualTo(schema.getSchemaInfo().getType().name());
        assertThat(payload.schema().definition())
                .isEqualTo(schema.getSchemaInfo().getSchema());
    }

    @Test
    void bytesHaveNoSchemaAndABufferIsLeftUnread() {
        ByteBuffer buffer = ByteBuffer.wrap(new byte[] {1, 2});

        assertThat(encoder.encode(buffer, SchemaType.NONE).payload()).isEqualTo(Payload.of(new byte[] {1, 2}));
        assertThat(buffer.remaining()).isEqualTo(2);
    }

    @Test
    void aMappingWinsOverInferenceAndAGivenKindOverBoth() {
        PayloadEncoder mapping = new PayloadEncoder(Schema::AVRO);
        Order order = new Order("o1", 2);

        assertThat(mapping.encode(order, SchemaType.NONE).payload().bytes())
                .isEqualTo(Schema.AVRO(Order.class).encode(order));
        assertThat(mapping.encode(order, SchemaType.JSON).payload().schema().type())
                .isEqualTo("JSON");
    }

    @Test
    void aSeparatedPairPutsItsKeyInTheMessageKey() {
        Encoded pair = encoder.encode(
                new KeyValue<>("k", 7), Schema.KeyValue(Schema.STRING, Schema.INT32, KeyValueEncodingType.SEPARATED));

        DelayedMessage message = pair.toMessage(Destination.of("t"), Due.after(Duration.ZERO), null)
                .build();

        assertThat(Base64.getDecoder().decode(message.metadata().key())).isEqualTo(Schema.STRING.encode("k"));
        assertThat(message.payload().bytes()).isEqualTo(Schema.INT32.encode(7));
        assertThatIllegalArgumentException().isThrownBy(pair::payload);
    }

    @Test
    void aValueWithoutASchemaIsRefusedAndNeverSerialised() {
        for (Object value : List.of(List.of(1), Map.of("a", 1), DayOfWeek.MONDAY, new Object(), new int[0])) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> encoder.encode(value, SchemaType.NONE))
                    .withMessageContaining("Wrap the value");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> encoder.encode("secret", Schema.INT32))
                .withMessageContaining("does not fit the INT32 schema")
                .withMessageNotContaining("secret");
    }
}
