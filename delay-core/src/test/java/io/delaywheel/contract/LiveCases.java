package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Receipt;
import io.delaywheel.Scheduler;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Running engines on the database's own clock. */
abstract class LiveCases extends Cases {
    LiveCases(TestDatabase database) {
        super(database);
    }

    /** Run it at full size with {@code -Ddelay.race=100000}. */
    @Test
    void cancelsThatRaceDeliveryAreTruthful() throws Exception {
        int count = Integer.getInteger("delay.race", 1_000);
        List<Engine> instances = List.of(live(pool, settings()), live(pool, settings()));
        soon().until(() -> jdbc.queryForObject("SELECT COUNT(DISTINCT owner) FROM delay_lease", Integer.class) == 2);
        Set<DelayId> notCancelled = ConcurrentHashMap.newKeySet();
        List<Callable<Void>> racers = IntStream.range(0, 4)
                .<Callable<Void>>mapToObj(seed -> () -> {
                    race(instances, new Random(seed), count / 4, notCancelled);
                    return null;
                })
                .toList();

        ExecutorService threads = Executors.newFixedThreadPool(racers.size());
        try {
            for (Future<Void> racer : threads.invokeAll(racers)) {
                racer.get();
            }
        } finally {
            threads.shutdown();
        }

        soon().untilAsserted(this::assertNoRowsLeft);
        assertThat(outbox.published.stream()
                        .map(Delivery::id)
                        .collect(Collectors.toSet())
                        .equals(notCancelled))
                .as("the delivered set is the set not answered CANCELLED")
                .isTrue();
        assertThat(outbox.published).hasSize(notCancelled.size());
        assertThat(notCancelled.size()).as("both sides win some").isBetween(1, count - 1);
        System.out.printf("%s: %d cancels, %d answered CANCELLED%n", database, count, count - notCancelled.size());
    }

    /** Each round's due times follow the pace of the round before, so that cancels keep meeting claims on any machine. */
    private static void race(List<Engine> instances, Random random, int count, Set<DelayId> notCancelled) {
        int reachMs = 100;
        for (int done = 0; done < count; done += 25) {
            List<DelayedMessage> round = new ArrayList<>();
            for (int i = 0; i < 25; i++) {
                round.add(message("m", Duration.ofMillis(random.nextInt(reachMs)))
                        .key("k" + random.nextInt(500))
                        .build());
            }
            int lost = 0;
            for (Receipt receipt : instances.get(random.nextInt(2)).scheduler().scheduleAll(round)) {
                if (instances.get(random.nextInt(2)).scheduler().cancel(receipt.id()) != CancelOutcome.CANCELLED) {
                    notCancelled.add(receipt.id());
                    lost++;
                }
            }
            reachMs = lost > 8 ? reachMs * 2 : Math.max(1, reachMs / 2);
        }
    }

    @Test
    void aMessageFromAnInstanceThatOnlySchedulesInAnotherZoneIsNotEarly() {
        Map<DelayId, Instant> leftAt = new ConcurrentHashMap<>();
        outbox.answer = sent -> {
            leftAt.put(sent.id(), Instant.now());
            return PublishResult.ACKNOWLEDGED;
        };
        try (HikariDataSource abroad = secondPool(4)) {
            abroad.setConnectionInitSql(
                    switch (database) {
                        case H2, POSTGRESQL -> "SET TIME ZONE 'Pacific/Auckland'";
                        case MYSQL, MARIADB -> "SET time_zone = '+13:00'";
                    });
            Engine owner = live(abroad, settings());
            use(Engine.builder(pool).settings(settings().build()).open());
            engine.start();
            Instant before = Instant.now();

            List<Receipt> receipts = sendAll(50, i -> message("m", Duration.ofMillis(200 + 10L * i)));

            soon().until(() -> leftAt.size() == 50);
            // The servers of this suite run on this machine, so its clock is theirs.
            assertThat(receipts).allSatisfy(receipt -> {
                assertThat(receipt.due()).isBetween(before, leftAt.get(receipt.id()));
            });
            assertThat(count("delay_instance")).isOne();
            owner.stop();
        }
    }

    @Test
    void aCleanStopHandsOverWithoutRepeats() {
        use(live(pool, settings()));
        outbox.answered = new CompletableFuture<>();
        sendAll(1_000, i -> message("m" + i, Duration.ofMillis(i)));
        soon().until(() -> !outbox.published.isEmpty());
        live(pool, settings());
        outbox.answered = outbox.answered.completeOnTimeout(null, 200, TimeUnit.MILLISECONDS);

        engine.stop();

        assertThat(count("delay_instance")).isLessThan(2);
        soon().untilAsserted(this::assertNoRowsLeft);
        assertThat(outbox.texts()).hasSize(1_000).doesNotHaveDuplicates();
    }

    @Test
    @Tag("ci")
    void anExhaustedPoolIsLoggedOnceAndDeliveryResumesOnFourConnectionsAtMost() throws SQLException {
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.list = new CopyOnWriteArrayList<>();
        ch.qos.logback.classic.Logger logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Engine.class);
        logger.addAppender(log);
        log.start();
        Scheduler application =
                Engine.builder(pool).settings(settings().build()).open().scheduler();
        try (HikariDataSource small = secondPool(6)) {
            small.setConnectionTimeout(250);
            Tap tap = new Tap(small);
            Engine starved = live(tap, settings());
            List<Connection> taken = new ArrayList<>();
            soon().ignoreExceptions().until(() -> taken.add(small.getConnection()) && taken.size() == 6);
            application.schedule(message("a", Duration.ZERO).build());
            soon().during(Duration.ofMillis(1_200)).until(() -> log.list.size() == 1);
            assertThat(outbox.published).isEmpty();

            for (Connection connection : taken) {
                connection.close();
            }

            soon().until(() -> outbox.published.size() == 1 && log.list.size() > 1);
            starved.stop();
            assertThat(log.list)
                    .extracting(event -> event.getLevel().toString())
                    .containsExactly("WARN", "INFO");
            assertThat(tap.mostOpen).hasValueBetween(1, 4);
        } finally {
            logger.detachAppender(log);
        }
    }
}
