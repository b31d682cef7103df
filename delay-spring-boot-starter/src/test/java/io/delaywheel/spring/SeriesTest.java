package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.IfMissed;
import io.delaywheel.Repeat;
import io.delaywheel.StoredSeries;
import io.delaywheel.camel.PulsarClientSource;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

class SeriesTest {

    private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");

    private static ConfigurableApplicationContext app;
    private static Digests digests;
    private static Stored stored;

    public record User(String id, ZoneId zone, Instant leaves) {}

    public static class Digests {

        @Transactional
        @DelayedSend(
                to = "digests",
                cron = "0 0 8 * * *",
                zone = "#user.zone()",
                until = "#user.leaves()",
                name = "'digest:' + #user.id()")
        public String subscribe(User user) {
            return user.id();
        }

        @DelayedSend(
                to = "digests",
                cron = "${digest.cron}",
                zone = "Asia/Tokyo",
                times = "12",
                ifMissed = IfMissed.SKIP,
                spread = "5m",
                name = "'fixed'")
        public String fixed() {
            return "all";
        }

        @DelayedSend(to = "digests", cron = "@weekly", zone = "#{#zone}", times = "#times", name = "'weekly'")
        public String weekly(String zone, int times) {
            return "all";
        }

        @CancelDelayed(name = "'digest:' + #id", onMiss = OnMiss.FAIL)
        public void stop(String id) {}
    }

    public static class WithoutZone {
        @DelayedSend(to = "t", cron = "0 0 8 * * *", name = "'n'", payload = "1")
        public void wrong() {}
    }

    public static class WithoutName {
        @DelayedSend(to = "t", cron = "0 0 8 * * *", zone = "UTC", payload = "1")
        public void wrong() {}
    }

    public static class FiveFields {
        @DelayedSend(to = "t", cron = "0 8 * * *", zone = "UTC", name = "'n'", payload = "1")
        public void wrong() {}
    }

    public static class WithDelay {
        @DelayedSend(to = "t", every = "1h", delay = "1h", name = "'n'", payload = "1")
        public void wrong() {}
    }

    @BeforeAll
    static void start() {
        app = TestApp.delivering(Digests.class)
                .set("digest.cron", "0 30 7 ? * FRI#2")
                .start();
        digests = app.getBean(Digests.class);
        stored = new Stored(app);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void theAnnotationSendsASeriesThatItsCancelEnds() {
        digests.subscribe(new User("ada", TOKYO, null));
        assertThat(stored.message("digest:ada").series().repeat()).isEqualTo(Repeat.cron("0 0 8 * * *", TOKYO));

        digests.stop("ada");

        assertThat(stored.has("digest:ada")).isFalse();
    }

    @Test
    void aSeriesRollsBackWithItsCaller() {
        app.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
            digests.subscribe(new User("bob", TOKYO, null));
            status.setRollbackOnly();
        });

        assertThat(stored.has("digest:bob")).isFalse();
    }

    @Test
    void itsAttributesTakeLiteralsAndPlaceholders() {
        digests.fixed();

        assertThat(stored.message("fixed").series())
                .extracting(StoredSeries::repeat, StoredSeries::spread)
                .containsExactly(
                        Repeat.cron("0 30 7 ? * FRI#2", TOKYO).times(12).ifMissed(IfMissed.SKIP),
                        Duration.ofMinutes(5));
    }

    @Test
    void itsAttributesTakeBothKindsOfExpression() {
        digests.weekly("Asia/Tokyo", 3);

        assertThat(stored.message("weekly").series().repeat())
                .isEqualTo(Repeat.cron("@weekly", TOKYO).times(3));
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(WithoutZone.class, "cron needs a zone"),
                Arguments.of(WithoutName.class, "needs a name"),
                Arguments.of(FiveFields.class, "Write '0 0 8 * * *'"),
                Arguments.of(WithDelay.class, "leave delay out"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeIsFoundWhenTheBeanIsMade(Class<?> bean, String fix) {
        assertThatThrownBy(() -> app.getAutowireCapableBeanFactory().createBean(bean))
                .hasStackTraceContaining(fix)
                .hasStackTraceContaining("wrong");
    }

    @Test
    void theBuilderRefusesARuleBesideADelay() {
        DelayedMessageBuilder message =
                app.getBean(DelayTemplate.class).message("a").delay(Duration.ofHours(1));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> message.repeat(Repeat.cron("@daily", TOKYO)))
                .withMessageContaining("leave delay out");
    }

    @Test
    void eachOccurrenceReachesATypedConsumerWithItsTimeAndNumber() throws PulsarClientException {
        String topic = "series-" + UUID.randomUUID();
        try (Consumer<String> consumer = app.getBean(PulsarClientSource.class)
                .client()
                .newConsumer(Schema.STRING)
                .topic(topic)
                .subscriptionName("s")
                .subscribe()) {
            Instant first = Instant.now().truncatedTo(ChronoUnit.MILLIS);

            app.getBean(DelayTemplate.class)
                    .message("tick")
                    .to(topic)
                    .name(topic)
                    .repeat(Repeat.every(Duration.ofSeconds(1), first).times(3).ifMissed(IfMissed.ALL))
                    .send();

            for (int number = 1; number <= 3; number++) {
                Message<String> message = consumer.receive(60, TimeUnit.SECONDS);
                assertThat(List.of(
                                message.getValue(),
                                message.getProperty(Repeat.NUMBER_PROPERTY),
                                message.getProperty(Repeat.NOMINAL_PROPERTY)))
                        .containsExactly(
                                "tick",
                                "" + number,
                                "" + first.plusSeconds(number - 1).toEpochMilli());
            }
        }
    }
}
