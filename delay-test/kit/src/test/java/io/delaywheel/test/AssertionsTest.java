package io.delaywheel.test;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.Shop.OrderTimeout;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@AutoConfigureTestWheel
class AssertionsTest {

    @Autowired
    TestWheel wheel;

    @Autowired
    DelayTemplate template;

    public static class Note {
        public String text = "";
    }

    @Test
    void eachAssertionPassesOnTheTruthAndNamesWhatDiffers() {
        Instant due = wheel.now().plus(ofHours(1));
        template.message(new OrderTimeout("A-1"))
                .to("mail")
                .at(due)
                .key("k")
                .name("100%s")
                .tag("t")
                .property("a", "b")
                .send();
        wheel.skip(ofHours(3));

        TestMessageAssert message = assertThat(wheel)
                .delivered("persistent://public/default/mail")
                .filteredOn(one -> one.due().equals(due))
                .singleElement()
                .hasPayload(new OrderTimeout("A-1"))
                .hasKey("k")
                .hasName("100%s")
                .hasTag("t")
                .hasProperty("a", "b")
                .isDueAt(due)
                .isDueIn(ofHours(-2))
                .wasDeliveredAt(wheel.now());

        Map<String, Consumer<TestMessageAssert>> wrong = Map.of(
                "payload of", it -> it.hasPayload(new OrderTimeout("A-2")),
                "delete flag of", TestMessageAssert::isDeleted,
                "key of", it -> it.hasKey(null),
                "name of", it -> it.hasName("other"),
                "tag of", it -> it.hasTag("other"),
                "property a of", it -> it.hasProperty("a", "other"),
                "due time of", it -> it.isDueAt(due.plusMillis(1)),
                "time left of", it -> it.isDueIn(ofHours(1)),
                "time of delivery of", it -> it.wasDeliveredAt(due));
        wrong.forEach((text, check) -> assertThatThrownBy(() -> check.accept(message))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(text));
    }

    @Test
    void aMisspeltTopicIsShownBesideTheRealOnes() {
        template.send("mail", "hello", ofHours(1));

        assertThatThrownBy(() -> assertThat(wheel).pending("mial").hasSize(1))
                .hasMessageContaining("there are others of [persistent://public/default/mail]");
    }

    @Test
    void payloadsAreDecodedByTheirSchema() {
        Note note = new Note();
        note.text = "no equals method";
        List<Object> payloads = List.of("text", 42L, true, LocalDate.of(2030, 1, 31), new byte[] {1, 2}, note);
        payloads.forEach(payload -> template.send("mail", payload, ofHours(1)));
        template.message(note)
                .to("avro")
                .delay(ofHours(1))
                .schemaType(SchemaType.AVRO)
                .send();

        for (int i = 0; i < payloads.size(); i++) {
            assertThat(wheel).pending("mail").element(i).hasPayload(payloads.get(i));
        }
        assertThat(wheel).pending("avro").singleElement().hasPayload(note);
        assertThat(wheel.pending().get(0).payload(Schema.STRING)).isEqualTo("text");
        assertThat(wheel.pending().get(5).payload(byte[].class)).asString().contains("no equals method");
    }

    @Test
    void aPayloadOfAnotherTypeIsRefused() {
        template.send("mail", "text", ofHours(1));
        template.send("mail", new OrderTimeout("A-1"), ofHours(1));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> wheel.pending().get(0).payload(OrderTimeout.class))
                .withMessageContaining("has the schema STRING");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> wheel.pending().get(1).payload(String.class))
                .withMessageContaining("has the schema JSON");
    }

    @Test
    void aDeleteHasNoPayload() {
        template.message(null).to("prices").key("tea").delay(ofHours(1)).send();

        TestMessageAssert message = assertThat(wheel).pending().singleElement().isDeleted();

        assertThatThrownBy(() -> message.hasPayload("text")).isInstanceOf(AssertionError.class);
        assertThatIllegalStateException()
                .isThrownBy(() -> wheel.pending().get(0).payload(String.class))
                .withMessageContaining("is a delete");
    }
}
