package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.DelayId;
import io.delaywheel.IfPending;
import io.delaywheel.NameInUseException;
import io.delaywheel.StoredMessage;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.AliasFor;
import org.springframework.transaction.annotation.Transactional;

@ExtendWith(OutputCaptureExtension.class)
class DelayedSendTest {

    private static ConfigurableApplicationContext app;
    private static Sender sender;
    private static Stored stored;

    public record Order(String id, String shop) {}

    @Retention(RetentionPolicy.RUNTIME)
    @DelayedSend(to = "reminders", delay = "2h")
    @interface Reminder {
        @AliasFor(annotation = DelayedSend.class)
        String name();
    }

    interface Declared {
        @DelayedSend(to = "declared", delay = "1h", name = "#id")
        String inherited(String id);
    }

    @Transactional
    static class Sender implements Declared {
        @DelayedSend(
                to = "order-timeouts",
                delay = "${shop.payment-time}",
                key = "#result.id()",
                name = "'timeout:' + #order.id()",
                tag = "#order.shop()",
                properties = "{shop: #order.shop(), attempt: 1}",
                expires = "5m")
        public Order place(Order order) {
            return order;
        }

        @DelayedSend(to = "#{#to}", delay = "#{#delay}", name = "#name", payload = "#name")
        public void after(String name, String to, Object delay) {}

        @DelayedSend(to = "shop-#{#shop}", at = "#at", name = "#name", payload = "#name")
        public void at(String name, String shop, Object at) {}

        @DelayedSend(to = "t", delay = "1h", name = "#name", condition = "#wanted")
        public Optional<String> maybe(String name, String value, boolean wanted) {
            return Optional.ofNullable(value);
        }

        @DelayedSend(to = "t", delay = "1h", name = "#name")
        public String echo(String name, String value) {
            return value;
        }

        @DelayedSend(to = "t", delay = "1h", payload = "'never'")
        public void fail(Exception failure) throws Exception {
            throw failure;
        }

        @DelayedSend(to = "t", delay = "1h", name = "#name", ifPending = IfPending.KEEP)
        public String keep(String name, String value) {
            return value;
        }

        @DelayedSend(
                to = "searches",
                delay = "#{#quiet}",
                name = "#user",
                ifPending = IfPending.REPLACE,
                longestWait = "1h")
        public String debounce(String user, String query, Duration quiet) {
            return query;
        }

        @DelayedSend(to = "first", delay = "1h", name = "#first")
        @DelayedSend(to = "second", delay = "1d", name = "#second", schemaType = SchemaType.AVRO)
        public Order twice(String first, String second) {
            return new Order(first, second);
        }

        @DelayedSend(to = "prices", delay = "1h", key = "#sku", name = "#sku", payload = "null")
        public void withdraw(String sku) {}

        @Reminder(name = "#p0")
        public String composed(String id) {
            return id;
        }

        @Override
        public String inherited(String renamed) {
            return renamed;
        }
    }

    @BeforeAll
    static void start() {
        app = TestApp.schedulingOnly(Sender.class)
                .set("shop.payment-time", "30m")
                .start();
        sender = app.getBean(Sender.class);
        stored = new Stored(app);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void theResultIsStoredWithEveryAttribute() {
        sender.place(new Order("o1", "north"));

        StoredMessage message = stored.message("timeout:o1");
        assertThat(message.to().topic()).isEqualTo("persistent://public/default/order-timeouts");
        assertThat(stored.delay("timeout:o1")).hasMinutes(30);
        assertThat(message.metadata().key()).isEqualTo("o1");
        assertThat(message.tag()).isEqualTo("north");
        assertThat(message.expires()).hasMinutes(5);
        assertThat(message.metadata().properties()).isEqualTo(Map.of("shop", "north", "attempt", "1"));
        assertThat(stored.text("timeout:o1")).isEqualTo("{\"id\":\"o1\",\"shop\":\"north\"}");
        assertThat(stored.payload("timeout:o1").schema().type()).isEqualTo("JSON");
    }

    @Test
    void expressionsGiveTheDestinationAndTheTime() {
        OffsetDateTime at = OffsetDateTime.parse("2090-01-31T10:00+01:00");
        sender.after("relative", "pulsar:acme/shop/later", "1h30m");
        sender.at("absolute", "south", at);

        assertThat(stored.message("relative").to().topic()).isEqualTo("persistent://acme/shop/later");
        assertThat(stored.delay("relative")).hasMinutes(90);
        assertThat(stored.message("absolute").to().topic()).endsWith("/shop-south");
        assertThat(stored.message("absolute").due()).isEqualTo(at.toInstant());
    }

    @Test
    void anAbsentResultOrAFalseConditionSendsNothing() {
        int before = stored.count();
        sender.echo("null", null);
        sender.maybe("empty", null, true);
        sender.maybe("unwanted", "value", false);
        assertThat(stored.count()).isEqualTo(before);

        sender.maybe("present", "value", true);
        assertThat(stored.text("present")).isEqualTo("value");
    }

    @Test
    void aMethodThatThrowsSendsNothingEvenIfItsTransactionCommits() {
        int before = stored.count();
        for (Exception failure : new Exception[] {new IllegalStateException(), new IOException()}) {
            assertThatThrownBy(() -> sender.fail(failure)).isSameAs(failure);
        }
        assertThat(stored.count()).isEqualTo(before);
    }

    @Test
    void badValuesFailTheCallAndStoreNothing() {
        int before = stored.count();
        Map<String, Runnable> calls = Map.of(
                "is negative", () -> sender.after("n", "t", "-1s"),
                "over the limit of 100 years", () -> sender.after("n", "t", Duration.ofDays(40_000)),
                "not a duration with a unit", () -> sender.after("n", "t", 30),
                "not a time with a zone", () -> sender.at("n", "s", LocalDateTime.of(2090, 1, 1, 0, 0)),
                "not a topic name", () -> sender.after("n", "two words", "1s"),
                "#shop is null", () -> sender.at("n", null, Instant.EPOCH),
                "name is null", () -> sender.echo(null, "v"),
                "name is blank", () -> sender.echo(" ", "v"));

        calls.forEach((cause, call) -> assertThatIllegalArgumentException()
                .isThrownBy(call::run)
                .withMessageContaining(cause)
                .withMessageContaining("Sender."));
        assertThat(stored.count()).isEqualTo(before);
    }

    @Test
    void textFromAnExpressionStaysText() {
        for (String to : new String[] {"t?delay=0s", "log://elsewhere", "#{1 + 1}", "${shop.payment-time}", "{{x}}"}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> sender.after("n", to, "1h"))
                    .withMessageContaining("not a topic name");
        }
        String text = "#{1 + 1} ${shop.payment-time} {{x}} '; --";
        sender.place(new Order(text, text));

        assertThat(stored.message("timeout:" + text).metadata().key()).isEqualTo(text);
        assertThat(stored.message("timeout:" + text).metadata().properties()).containsEntry("shop", text);
    }

    @Test
    void aRetriedRequestIsKeptAndAnotherUnderItsNameIsRefused() {
        sender.echo("taken", "first");
        DelayId first = stored.message("taken").id();

        sender.echo("taken", "first");
        sender.keep("taken", "other");
        assertThatThrownBy(() -> sender.echo("taken", "other")).isExactlyInstanceOf(NameInUseException.class);

        assertThat(stored.message("taken").id()).isEqualTo(first);
        assertThat(stored.text("taken")).isEqualTo("first");
    }

    @Test
    void aDebounceKeepsTheLastValueAndEndsAtItsLongestWait() {
        sender.debounce("ann", "te", Duration.ofMinutes(10));
        StoredMessage first = stored.message("ann");
        sender.debounce("ann", "teapot", Duration.ofHours(5));

        assertThat(stored.text("ann")).isEqualTo("teapot");
        assertThat(stored.message("ann").id()).isNotEqualTo(first.id());
        assertThat(stored.message("ann").due()).isEqualTo(first.scheduledAt().plus(Duration.ofHours(1)));
    }

    @Test
    void repeatedAnnotationsAreStoredTogetherOrNotAtAll() {
        sender.twice("a", "b");
        assertThatThrownBy(() -> sender.twice("c", "b")).isInstanceOf(NameInUseException.class);

        assertThat(stored.payload("a").schema().type()).isEqualTo("JSON");
        assertThat(stored.payload("b").schema().type()).isEqualTo("AVRO");
        assertThat(stored.has("c")).isFalse();
    }

    @Test
    void aDeleteCanBeScheduled() {
        sender.withdraw("sku-1");

        assertThat(stored.payload("sku-1").bytes()).isNull();
    }

    @Test
    void composedAndInheritedAnnotationsCount(CapturedOutput log) {
        sender.composed("composed");
        sender.inherited("inherited");

        assertThat(stored.delay("composed")).hasHours(2);
        assertThat(stored.message("inherited").to().topic()).endsWith("/declared");
        assertThat(log).doesNotContain("no transaction");
    }
}
