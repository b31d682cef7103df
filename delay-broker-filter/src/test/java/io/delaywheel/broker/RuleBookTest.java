package io.delaywheel.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.bookkeeper.mledger.Position;
import org.apache.bookkeeper.mledger.PositionFactory;
import org.junit.jupiter.api.Test;

class RuleBookTest {

    private static final Rule MINUTE = new Rule(60_000, 1_000);
    private static final Rule HOUR = new Rule(3_600_000, 1_000);

    private String stored;
    private int failures;
    private boolean failedWritesLand;
    private long nanos;

    private RuleBook load() {
        return new RuleBook("topic", stored, this::store, () -> nanos);
    }

    private CompletableFuture<Void> store(String text) {
        if (failures == 0 || failedWritesLand) {
            stored = text;
        }
        if (failures == 0) {
            return CompletableFuture.completedFuture(null);
        }
        failures--;
        return CompletableFuture.failedFuture(new IllegalStateException("conflict"));
    }

    private static Position at(long entry) {
        return PositionFactory.create(7, entry);
    }

    @Test
    void aRuleHoldsFromTheEntryAfterItsStart() {
        RuleBook book = load();
        book.change(MINUTE, at(4), at(0));
        book.change(Rule.OFF, at(9), at(0));

        assertThat(stored).isEqualTo("7:4=60000,1000;7:9=off");
        Rules rules = load().rules();
        assertThat(rules.at(at(4))).isEqualTo(Rule.OFF);
        assertThat(rules.at(at(5))).isEqualTo(MINUTE);
        assertThat(rules.at(at(9))).isEqualTo(MINUTE);
        assertThat(rules.at(at(10))).isEqualTo(Rule.OFF);
    }

    @Test
    void rulesForDeletedEntriesAreDropped() {
        stored = "7:4=60000,1000;7:9=off;7:20=60000,1000";
        load().change(HOUR, at(30), at(10));
        assertThat(stored).isEqualTo("7:9=off;7:20=60000,1000;7:30=3600000,1000");
    }

    @Test
    void aConflictWithTheCursorsOwnWriteIsRetriedAtOnce() {
        failures = 2;
        RuleBook book = load();
        book.change(MINUTE, at(4), at(0));
        assertThat(book.isUnsettled()).isFalse();
        assertThat(stored).isEqualTo("7:4=60000,1000");
    }

    @Test
    void afterAWriteOfUnknownOutcomeNothingNewIsHiddenUntilALaterOneRecordsTheGap() {
        RuleBook book = load();
        book.change(MINUTE, at(4), at(0));
        failures = 100;
        failedWritesLand = true;
        book.change(HOUR, at(9), at(0));

        assertThat(book.isUnsettled()).isTrue();
        assertThat(book.rules().at(at(9))).isEqualTo(MINUTE);
        assertThat(book.rules().at(at(10))).isEqualTo(Rule.OFF);
        assertThat(book.needs(HOUR)).isFalse();

        failures = 0;
        nanos += RuleBook.RETRY_AFTER.toNanos();
        assertThat(book.needs(HOUR)).isTrue();
        book.change(HOUR, at(15), at(0));
        assertThat(book.isUnsettled()).isFalse();
        assertThat(stored).isEqualTo("7:4=60000,1000;7:9=off;7:15=3600000,1000");
    }

    @Test
    void noChangeOrReloadAltersTheRuleOfADecidedEntry() {
        Random random = new Random(6);
        Rule[] choices = {Rule.OFF, MINUTE, HOUR};
        Map<Long, Rule> seen = new HashMap<>();
        RuleBook book = load();
        long decided = -1;
        for (int step = 0; step < 2_000; step++) {
            switch (random.nextInt(4)) {
                case 0 -> book.change(choices[random.nextInt(3)], at(decided), at(0));
                case 1 -> book = load();
                default -> {
                    long entry = Math.max(0, decided + random.nextInt(12) - 8);
                    decided = Math.max(decided, entry);
                    Rule rule = book.rules().at(at(entry));
                    assertThat(seen.computeIfAbsent(entry, first -> rule)).isEqualTo(rule);
                }
            }
        }
        assertThat(seen.values()).contains(choices);
    }

    @Test
    void aRecordThatCannotBeReadIsNotTakenForAnEmptyOne() {
        stored = "7:4=60000,1000,more";
        assertThatIllegalArgumentException().isThrownBy(this::load);
    }
}
