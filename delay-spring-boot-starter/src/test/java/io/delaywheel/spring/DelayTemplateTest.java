package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Limits;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class DelayTemplateTest {

    private static final Duration HOUR = Duration.ofHours(1);
    private static final Instant LATER = Instant.parse("2090-01-01T00:00:00Z");

    private static ConfigurableApplicationContext app;
    private static DelayTemplate delayTemplate;
    private static Stored stored;

    public record Reminder(String text) {}

    @BeforeAll
    static void start() {
        app = TestApp.schedulingOnly()
                .set("delay.pulsar.namespace", "acme/shop")
                .start();
        delayTemplate = app.getBean(DelayTemplate.class);
        stored = new Stored(app);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void aMessageIsFoundMovedAndCancelledByItsId() {
        Receipt receipt = delayTemplate.send("reminders", new Reminder("Call back"), Duration.ofHours(2));
        RescheduleOutcome moved = delayTemplate.reschedule(receipt.id(), Due.at(LATER));

        assertThat(receipt.outcome()).isEqualTo(Receipt.Outcome.CREATED);
        assertThat(moved).isEqualTo(RescheduleOutcome.RESCHEDULED);
        StoredMessage message = delayTemplate.find(receipt.id()).orElseThrow();
        assertThat(message.due()).isEqualTo(LATER);
        assertThat(message.to().topic()).isEqualTo("persistent://acme/shop/reminders");
        assertThat(delayTemplate.cancel(receipt.id())).isEqualTo(CancelOutcome.CANCELLED);
        assertThat(delayTemplate.cancel(receipt.id())).isEqualTo(CancelOutcome.NOT_FOUND);
    }

    @Test
    void aRescheduleByNameKeepsTheIdAndMayChangeThePayload() {
        Receipt receipt = delayTemplate
                .message(new Reminder("Call back"))
                .to("reminders")
                .key("ann")
                .name("call:ann")
                .tag("customer:ann")
                .at(Instant.parse("2089-01-31T09:00:00Z"))
                .send();

        delayTemplate.reschedule("call:ann", Due.after(Duration.ofDays(1)), new Reminder("Call tomorrow"));
        assertThat(stored.text("call:ann")).contains("Call tomorrow");
        delayTemplate.reschedule(
                "call:ann", Due.at(LATER), delayTemplate.encode(new Reminder("x"), Schema.AVRO(Reminder.class)));

        assertThat(stored.payload("call:ann").schema().type()).isEqualTo("AVRO");
        assertThat(delayTemplate.find("call:ann").orElseThrow().id()).isEqualTo(receipt.id());
    }

    @Test
    void theReceiptSaysWhatBecameOfANameInUse() {
        DelayedMessageBuilder message =
                delayTemplate.message("v").to("t").name("n").delay(HOUR);

        Receipt created = message.send();
        Receipt kept = message.send();
        Receipt replaced = message.ifPending(IfPending.REPLACE).send();

        assertThat(kept).isEqualTo(new Receipt(created.id(), created.due(), Receipt.Outcome.KEPT));
        assertThat(replaced.outcome()).isEqualTo(Receipt.Outcome.REPLACED);
        assertThat(delayTemplate.find(created.id())).isEmpty();
    }

    @Test
    void aBulkSendIsListedAndErasedByItsTag() {
        List<DelayedMessage> messages = IntStream.range(0, 250)
                .mapToObj(i -> delayTemplate
                        .message(i)
                        .to("t")
                        .tag("customer:bo")
                        .delay(HOUR)
                        .build())
                .toList();

        List<Receipt> receipts = delayTemplate.sendAll(messages);

        assertThat(delayTemplate.listTag("customer:bo", null, 1_000).messages())
                .extracting(StoredMessage::id)
                .containsExactlyElementsOf(receipts.stream().map(Receipt::id).toList());
        assertThat(delayTemplate.cancelTag("customer:bo")).isEqualTo(new TagCancellation(250, 0));
    }

    @Test
    void badInputNamesItsCauseAndStoresNothing() {
        int before = stored.count();
        byte[] nearlyFull = new byte[Limits.DEFAULT_MESSAGE_BYTES - 1_000];
        DelayedMessage tooLarge = delayTemplate
                .message(nearlyFull)
                .to("t")
                .property("p", "x".repeat(1_000))
                .delay(HOUR)
                .build();
        Map<String, Runnable> calls = Map.of(
                "is negative", () -> delayTemplate.send("t", "v", HOUR.negated()),
                "100 years", () -> delayTemplate.send("t", "v", Instant.parse("2999-01-01T00:00:00Z")),
                "not a time with a zone", () -> delayTemplate.message("v").at(LocalDateTime.of(2090, 1, 1, 0, 0)),
                "not a topic name", () -> delayTemplate.send("t?x=y", "v", HOUR),
                "no destination", () -> delayTemplate.message("v").delay(HOUR).send(),
                "no due time", () -> delayTemplate.message("v").to("t").send(),
                "Both delay and at",
                        () -> delayTemplate.message("v").delay(HOUR).at(LATER),
                "has no key",
                        () -> delayTemplate.message(null).to("t").delay(HOUR).send(),
                "limit",
                        () -> delayTemplate.sendAll(List.of(
                                delayTemplate.message("v").to("t").delay(HOUR).build(), tooLarge)));

        calls.forEach((cause, call) ->
                assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(cause));
        assertThat(stored.count()).isEqualTo(before);
    }
}
