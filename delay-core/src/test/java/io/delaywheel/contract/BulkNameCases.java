package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.IfPending;
import io.delaywheel.NameInUseException;
import io.delaywheel.Receipt;
import io.delaywheel.Receipt.Outcome;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Many named messages in one call. */
abstract class BulkNameCases extends Cases {

    BulkNameCases(TestDatabase database) {
        super(database);
    }

    @ParameterizedTest(name = "in the caller''s transaction: {0}")
    @ValueSource(booleans = {false, true})
    void oneCallHasTheEffectOfOneSendEach(boolean joined) {
        List<Object> singly = story(
                "a", messages -> messages.stream().map(scheduler::schedule).toList());
        List<Object> together = story(
                "b",
                messages -> joined
                        ? transactions.execute(status -> scheduler.scheduleAll(messages))
                        : scheduler.scheduleAll(messages));

        assertThat(together).isEqualTo(singly).contains((Object[]) Outcome.values());
        assertNoRowsLeft();
    }

    /** Sends over names that are free, parked, pending and past their longest wait, and tells all that comes of it. */
    private List<Object> story(String prefix, Function<List<DelayedMessage>, List<Receipt>> sender) {
        outbox.answer = message -> PublishResult.rejected("too large");
        IntStream.range(0, 10).forEach(i -> send(message("parked", SECOND).name(prefix + i)));
        advance(SECOND);
        outbox.answer = message -> PublishResult.ACKNOWLEDGED;
        outbox.published.clear();
        IntStream.range(10, 40)
                .forEach(i -> send(message("same", SECOND).name(prefix + i).key("k")));
        clock.advance(SECOND.multipliedBy(2));
        heard.scheduled.set(0);
        heard.cancelled.set(0);

        Random random = new Random(14);
        List<DelayedMessage> messages = new ArrayList<>();
        for (int i = 0; i < 150; i++) {
            int name = random.nextInt(120);
            DelayedMessage.Builder other = message("m" + i, SECOND.multipliedBy(9));
            DelayedMessage.Builder next =
                    switch (random.nextInt(5) == 0 ? 4 : name % 4) {
                        case 0 -> message("same", SECOND.multipliedBy(9)).name(prefix + name);
                        case 1 -> other.name(prefix + name).ifPending(IfPending.KEEP);
                        case 2, 3 ->
                            other.name(prefix + name)
                                    .ifPending(IfPending.REPLACE)
                                    .longestWait(SECOND.multipliedBy(name % 4 == 2 ? 1 : 9));
                        default -> other;
                    };
            messages.add(next.key("k").build());
        }
        List<Receipt> receipts = sender.apply(messages);

        List<Object> story = new ArrayList<>();
        Map<DelayId, Integer> numbers = new HashMap<>();
        for (Receipt receipt : receipts) {
            numbers.putIfAbsent(receipt.id(), numbers.size());
            story.addAll(List.of(
                    receipt.outcome(), numbers.get(receipt.id()), Duration.between(clock.instant(), receipt.due())));
        }
        advance(SECOND.multipliedBy(9));
        outbox.published.forEach(message -> story.add(numbers.getOrDefault(message.id(), -1)));
        story.addAll(outbox.texts());
        story.addAll(List.of(
                heard.scheduled.get(),
                heard.cancelled.get(),
                operations.discardParked(ORDERS).changed()));
        advance(SECOND);
        return story;
    }

    @Test
    void freeNamesTakeAFewStatementsOnAServer() {
        Tap tap = new Tap(pool);
        use(stepped(tap, settings()));
        AtomicInteger statements = new AtomicInteger();
        tap.beforeStatement = sql -> statements.incrementAndGet();

        List<Receipt> receipts = sendAll(
                1_200, i -> message("m", SECOND).name("n" + i).key("k" + i).tag("t" + i));

        assertThat(statements).hasValueLessThan(database == TestDatabase.H2 ? 4_000 : 20);
        assertThat(scheduler.find("n1199").orElseThrow().id())
                .isEqualTo(receipts.get(1_199).id());
    }

    @ParameterizedTest
    @ValueSource(strings = {"b", "longer"})
    void oneDifferentMessageRefusesTheCallAndTheTransactionGoesOn(String payload) {
        sendAll(3, i -> message("a", SECOND).name("n" + 2 * i));

        transactions.executeWithoutResult(status -> {
            assertThatThrownBy(() -> sendAll(
                            9, i -> message(i == 4 ? payload : "a", SECOND).name("n" + i)))
                    .isInstanceOf(NameInUseException.class)
                    .hasMessageContainingAll("n4", "another payload");
            send(message("after", SECOND));
        });
        advance(SECOND);

        assertThat(outbox.texts()).containsExactlyInAnyOrder("a", "a", "a", "after");
        assertNoRowsLeft();
    }

    @ParameterizedTest(name = "stored before: {0}, in a transaction: {1}")
    @CsvSource({"true, true", "false, true", "false, false"})
    void aCallThatWaitsForANameHoldsNoLaterOne(boolean storedBefore, boolean joined) {
        send(message("old", SECOND).name(storedBefore ? "n3" : "warm").expires(Duration.ofMillis(1)));
        try (OpenTransaction first = new OpenTransaction(pool);
                OpenTransaction second = new OpenTransaction(pool)) {
            first.call(() -> send(replacing("first", 3)));
            List<DelayedMessage> messages = IntStream.range(0, 9)
                    .mapToObj(i -> replacing("second", i).build())
                    .toList();
            CompletableFuture<List<Receipt>> waiting =
                    second.start(() -> (joined ? scheduler : scheduler.independent()).scheduleAll(messages));
            soon().during(Duration.ofMillis(200)).until(() -> !waiting.isDone());

            assertThat(first.call(() -> send(replacing("first", 6))).outcome()).isEqualTo(Outcome.CREATED);
            first.commit();

            assertThat(waiting.join())
                    .extracting(Receipt::outcome)
                    .isEqualTo(IntStream.range(0, 9)
                            .mapToObj(i -> i == 3 || i == 6 ? Outcome.REPLACED : Outcome.CREATED)
                            .toList());
            second.commit();
        }
        advance(SECOND.multipliedBy(2));
        advance(SECOND);

        assertThat(outbox.texts()).hasSize(9).containsOnly("second");
        assertNoRowsLeft();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancelled", "newer than the snapshot"})
    void anOpenCallThatReusesTheFirstNameDelaysNoUnnamedSend(String holder) {
        send(message("warm", SECOND));
        try (OpenTransaction caller = new OpenTransaction(pool);
                OpenTransaction other = new OpenTransaction(pool)) {
            caller.call(() -> scheduler.find("n0"));
            send(replacing("old", 0));
            if (holder.equals("cancelled")) {
                scheduler.cancel("n0");
            }
            caller.call(() -> sendAll(5, i -> replacing("new", 4 - i)));

            other.call(() -> send(message("unnamed", SECOND)));
            other.commit();
            caller.commit();
        }
        advance(SECOND);

        assertThat(outbox.texts()).containsExactlyInAnyOrder("warm", "unnamed", "new", "new", "new", "new", "new");
        assertNoRowsLeft();
    }

    private static DelayedMessage.Builder replacing(String text, int name) {
        return message(text, SECOND).name("n" + name).ifPending(IfPending.REPLACE);
    }

    @Test
    void aClashWithinOneCallNamesBothPlaces() {
        assertThatThrownBy(() -> sendAll(8, i -> message("m" + i, SECOND).name("n" + (i == 6 ? 1 : i))))
                .isInstanceOf(NameInUseException.class)
                .hasMessageContaining("index 1 and 6");
        assertNoRowsLeft();
    }
}
