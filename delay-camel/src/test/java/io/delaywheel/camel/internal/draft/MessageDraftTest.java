package io.delaywheel.camel.internal.draft;

import static io.delaywheel.camel.internal.draft.DraftField.AT;
import static io.delaywheel.camel.internal.draft.DraftField.DELAY;
import static io.delaywheel.camel.internal.draft.DraftField.EVENT_TIME;
import static io.delaywheel.camel.internal.draft.DraftField.EXPIRES;
import static io.delaywheel.camel.internal.draft.DraftField.IF_PENDING;
import static io.delaywheel.camel.internal.draft.DraftField.KEY;
import static io.delaywheel.camel.internal.draft.DraftField.LONGEST_WAIT;
import static io.delaywheel.camel.internal.draft.DraftField.NAME;
import static io.delaywheel.camel.internal.draft.DraftField.ORDERING_KEY;
import static io.delaywheel.camel.internal.draft.DraftField.PROPERTIES;
import static io.delaywheel.camel.internal.draft.DraftField.TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class MessageDraftTest {

    private static final DraftErrors ERRORS = new DraftErrors("Say where.", "Say when.", "Say when only once.");
    private static final PayloadEncoder ENCODER = new PayloadEncoder();
    private static final Destination ORDERS = Destination.of("orders");
    private static final Instant NINE = Instant.parse("2030-01-31T09:00:00Z");

    record Order(String id) {}

    @Test
    void everyFieldIsReadFromTextAndReachesTheMessage() {
        DelayedMessage message = hourly().set(KEY, 42)
                .set(ORDERING_KEY, "k")
                .set(EVENT_TIME, "2030-01-31T10:00+01:00")
                .set(PROPERTIES, Map.of("count", 3))
                .set(NAME, 7)
                .set(TAG, "shop")
                .set(IF_PENDING, "replace")
                .set(LONGEST_WAIT, "2h")
                .set(EXPIRES, "5m")
                .build("v", ENCODER);

        assertThat(message)
                .isEqualTo(DelayedMessage.builder(
                                ORDERS,
                                Due.after(Duration.ofHours(1)),
                                ENCODER.encode("v", Schema.STRING).payload())
                        .key("42")
                        .orderingKey(new byte[] {'k'})
                        .eventTime(NINE)
                        .property("count", "3")
                        .name("7")
                        .tag("shop")
                        .ifPending(IfPending.REPLACE)
                        .longestWait(Duration.ofHours(2))
                        .expires(Duration.ofMinutes(5))
                        .build());
    }

    @Test
    void bytesMakeABinaryKey() {
        assertThat(hourly().set(KEY, new byte[] {1})
                        .build("v", ENCODER)
                        .metadata()
                        .binaryKey())
                .isTrue();
    }

    @Test
    void aMissingDestinationIsRefusedInTheCallersWords() {
        assertRefused(() -> empty().set(DELAY, "1h").build("v", ENCODER), "Say where.");
    }

    @Test
    void aMissingDueTimeIsRefusedInTheCallersWords() {
        assertRefused(() -> empty().to(ORDERS).build("v", ENCODER), "Say when.");
    }

    @Test
    void aSecondKindOfDueTimeIsRefusedAtOnceAndLeavesTheFirst() {
        MessageDraft draft = hourly();

        assertRefused(() -> draft.set(AT, NINE), "Say when only once.");
        assertThat(draft.due()).isEqualTo(Due.after(Duration.ofHours(1)));
    }

    @Test
    void theSameKindOfDueTimeReplacesTheFirst() {
        assertThat(hourly().set(DELAY, "2h").due()).isEqualTo(Due.after(Duration.ofHours(2)));
    }

    @Test
    void defaultsFillOnlyWhatIsNotGiven() {
        MessageDraft defaults = hourly().set(NAME, "default").set(TAG, "default");

        DelayedMessage message = empty().set(NAME, "own").orElse(defaults).build("v", ENCODER);

        assertThat(message)
                .extracting(DelayedMessage::to, DelayedMessage::due, DelayedMessage::name, DelayedMessage::tag)
                .containsExactly(ORDERS, Due.after(Duration.ofHours(1)), "own", "default");
    }

    @Test
    void itsOwnDueTimeWinsOverADefaultOfTheOtherKind() {
        assertThat(empty().set(AT, NINE).orElse(hourly()).due()).isEqualTo(Due.at(NINE));
    }

    @Test
    void aKeyGivenAsNoneKeepsTheDefaultOut() {
        MessageDraft draft = empty().set(KEY, null).orElse(hourly().set(KEY, "default"));

        assertThat(draft.build("v", ENCODER).metadata().key()).isNull();
    }

    @Test
    void aNullIsAMistakeWhereItCannotMeanNone() {
        assertRefused(() -> empty().set(NAME, null), "The name is null");
        assertRefused(() -> empty().set(DELAY, null), "not a duration");
        assertRefused(() -> empty().set(IF_PENDING, null), "Give one of");
    }

    @Test
    void theLastChoiceOfSchemaCounts() {
        Order order = new Order("A-1");
        Schema<Order> json = Schema.JSON(Order.class);

        assertThat(hourly().schemaType(SchemaType.AVRO)
                        .schema(json)
                        .build(order, ENCODER)
                        .payload())
                .isEqualTo(ENCODER.encode(order, json).payload());
        assertThat(hourly().schema(json)
                        .schemaType(SchemaType.AVRO)
                        .build(order, ENCODER)
                        .payload())
                .isEqualTo(ENCODER.encode(order, SchemaType.AVRO).payload());
    }

    @Test
    void aRangeCanBeCheckedWithoutAMessage() {
        assertRefused(() -> EXPIRES.readInRange("0s"), "Give from 1ms to 100 years");
        assertThat(LONGEST_WAIT.readInRange("0s")).isZero();
    }

    @Test
    void theDueTimeCanBeCheckedWithoutValues() {
        assertThatNoException().isThrownBy(() -> DraftRules.requireTiming(Set.of(AT, KEY), ERRORS));
        assertRefused(() -> DraftRules.requireTiming(Set.of(KEY), ERRORS), "Say when.");
        assertRefused(() -> DraftRules.requireTiming(Set.of(AT, DELAY), ERRORS), "Say when only once.");
    }

    @Test
    void fieldsThatCouldNeverMakeAMessageAreRefusedWithoutValues() {
        assertRefused(() -> DraftRules.checkCombination(Set.of(), IfPending.KEEP_IF_EQUAL, true), "Give key");
        assertRefused(() -> DraftRules.checkCombination(Set.of(), IfPending.KEEP, false), "needs a name");
        assertRefused(() -> DraftRules.checkCombination(Set.of(NAME, LONGEST_WAIT), IfPending.KEEP, false), "REPLACE");
        assertThatNoException()
                .isThrownBy(
                        () -> DraftRules.checkCombination(Set.of(KEY, NAME, LONGEST_WAIT), IfPending.REPLACE, true));
    }

    private static MessageDraft empty() {
        return new MessageDraft(ERRORS);
    }

    private static MessageDraft hourly() {
        return empty().to(ORDERS).set(DELAY, "1h");
    }

    private static void assertRefused(ThrowingCallable call, String cause) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
    }
}
