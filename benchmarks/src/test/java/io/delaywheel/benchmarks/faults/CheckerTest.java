package io.delaywheel.benchmarks.faults;

import static io.delaywheel.benchmarks.faults.Call.Fate.COMMITTED;
import static io.delaywheel.benchmarks.faults.Call.Fate.ROLLED_BACK;
import static io.delaywheel.benchmarks.faults.Call.Fate.UNKNOWN;
import static io.delaywheel.benchmarks.faults.Operation.Verb.CANCEL;
import static io.delaywheel.benchmarks.faults.Operation.Verb.RESCHEDULE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.delaywheel.benchmarks.faults.Call.Attempt;
import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Plants a fault of each kind in a small history, beside the nearest history that keeps the promise. */
class CheckerTest {

    private final List<Call> calls = new ArrayList<>();
    private final List<Copy> copies = new ArrayList<>();
    private final List<Holdup> holdups = new ArrayList<>();
    private Set<String> exactlyOnce = Set.of();
    private DeadSpell dead = DeadSpell.NONE;

    @Test
    void findsALostMessage() {
        arrive(send(1_000, COMMITTED));
        assertThat(found()).isEmpty();

        send(2_000, COMMITTED);
        assertThat(found()).containsOnly(entry(Finding.LOST, 1L));
        assertThat(check().promisesHeld()).isFalse();
        assertThat(check().examples()).singleElement().asString().contains("lost", "dueMillis=2000");
    }

    @Test
    void findsAMessageLostToACancelThatRolledBackOrCameTooLate() {
        change(CANCEL, send(1_000, COMMITTED), 0, "CANCELLED", ROLLED_BACK, 500);
        change(CANCEL, send(1_000, COMMITTED), 0, "TOO_LATE", COMMITTED, 1_001);
        assertThat(found()).containsOnly(entry(Finding.LOST, 2L));
    }

    @Test
    void allowsEitherEndOfAnUnknownCommit() {
        send(1_000, UNKNOWN);
        arrive(send(2_000, UNKNOWN));
        change(CANCEL, send(3_000, COMMITTED), 0, null, UNKNOWN, 500);
        arrive(change(RESCHEDULE, send(9_000, COMMITTED), 4_000, null, UNKNOWN, 500));
        Operation unmoved = send(5_000, COMMITTED);
        change(RESCHEDULE, unmoved, 9_000, null, UNKNOWN, 500);
        arrive(unmoved);
        assertThat(found()).isEmpty();
    }

    @Test
    void holdsAnUnknownSendToArriveOnceItWasMoved() {
        change(RESCHEDULE, send(9_000, UNKNOWN), 1_000, "RESCHEDULED", COMMITTED, 500);
        assertThat(found()).containsOnly(entry(Finding.LOST, 1L));
    }

    @Test
    void findsAMessageOneMillisecondEarly() {
        arrive(send(1_000, COMMITTED), "a", 999);
        assertThat(found()).containsOnly(entry(Finding.EARLY, 1L));
    }

    @Test
    void findsAMessageThatLeftAtItsTimeBeforeAReschedule() {
        Operation sent = send(1_000, COMMITTED);
        change(RESCHEDULE, sent, 5_000, "RESCHEDULED", COMMITTED, 500);
        arrive(sent);
        assertThat(found()).containsOnlyKeys(Finding.EARLY, Finding.DAMAGED);
    }

    @Test
    void findsADeliveryAfterCancelled() {
        Operation sent = send(1_000, COMMITTED);
        change(CANCEL, sent, 0, "CANCELLED", COMMITTED, 500);
        assertThat(found()).isEmpty();

        arrive(sent);
        assertThat(found()).containsOnly(entry(Finding.AFTER_CANCEL, 1L));
    }

    @Test
    void findsADeliveryAfterARollback() {
        Operation sent = send(1_000, ROLLED_BACK);
        assertThat(found()).isEmpty();

        arrive(sent);
        assertThat(found()).containsOnly(entry(Finding.AFTER_ROLLBACK, 1L));
    }

    @Test
    void findsACancelRefusedBeforeTheDueTime() {
        Operation sent = send(1_000, COMMITTED);
        change(CANCEL, sent, 0, "NOT_FOUND", COMMITTED, 500);
        arrive(sent);
        assertThat(found()).containsOnly(entry(Finding.WRONG_REFUSAL, 1L));
    }

    @Test
    void findsAChangedId() {
        Operation sent = send(1_000, COMMITTED);
        copies.add(new Copy(sent.number(), "topic", "key", true, "other", 1_000, 1_000, 1_000, "a", ""));
        assertThat(found()).containsOnly(entry(Finding.CHANGED_ID, 1L));
    }

    @Test
    void findsADamagedPayloadAWrongKeyAndAStranger() {
        send(1_000, COMMITTED);
        send(1_000, COMMITTED);
        copies.add(new Copy(0, "topic", "key", false, "id-0", 1_000, 1_000, 1_000, "a", ""));
        copies.add(new Copy(1, "topic", null, true, "id-1", 1_000, 1_000, 1_000, "a", ""));
        copies.add(new Copy(7, "topic", null, true, "id-7", 1_000, 1_000, 1_000, "a", ""));
        assertThat(found()).containsOnly(entry(Finding.DAMAGED, 3L));
    }

    @Test
    void findsMessagesOutOfDueOrder() {
        Operation later = send(2_000, COMMITTED);
        Operation earlier = send(1_000, COMMITTED);
        arrive(later, earlier);
        assertThat(found()).containsOnly(entry(Finding.OUT_OF_ORDER, 1L));
    }

    @Test
    void allowsAnEarlierMessageThatWasCommittedAfterTheLaterOneFellDue() {
        Operation later = send(2_000, COMMITTED);
        Operation earlier = send(1_000, new Attempt(50, "a", 1_900, 2_001, COMMITTED));
        arrive(later, earlier);
        assertThat(found()).isEmpty();
    }

    @Test
    void holdsOverdueMessagesOfOneTransactionToTheirOrder() {
        Attempt both = new Attempt(50, "a", 5_000, 5_001, UNKNOWN);
        arrive(send(2_000, both), send(1_000, both));
        assertThat(found()).containsOnly(entry(Finding.OUT_OF_ORDER, 1L));
    }

    @Test
    void ordersTiesOnlyWithinOneInstance() {
        Operation first = send(1_000, new Attempt(50, "a", 10, 11, COMMITTED));
        arrive(send(1_000, new Attempt(51, "b", 20, 21, COMMITTED)), first);
        assertThat(found()).isEmpty();

        first = send(2_000, COMMITTED);
        arrive(send(2_000, COMMITTED), first);
        assertThat(found()).containsOnly(entry(Finding.OUT_OF_ORDER, 1L));
    }

    @Test
    void allowsRepeatsInOrderExceptInExactlyOnceMode() {
        Operation first = send(1_000, COMMITTED);
        Operation second = send(2_000, COMMITTED);
        arrive(first, second, first, second);
        assertThat(found()).containsOnly(entry(Finding.REPEAT, 2L));
        assertThat(check().promisesHeld()).isTrue();

        exactlyOnce = Set.of("topic");
        assertThat(found()).containsOnly(entry(Finding.FORBIDDEN_REPEAT, 2L));
    }

    @Test
    void findsARepeatThatLeavesAnOldValueLast() {
        Operation first = send(1_000, COMMITTED);
        arrive(first, send(2_000, COMMITTED), first);
        assertThat(found()).containsOnly(entry(Finding.REPEAT, 1L), entry(Finding.STALE_REPEAT, 1L));
    }

    @Test
    void excusesALateRepeatOnlyFromAnInstanceFrozenInMidPublish() {
        Operation first = send(1_000, COMMITTED);
        arrive(first, send(2_000, COMMITTED));
        arrive(first, "frozen", 9_100);

        holdups.add(Holdup.freeze("another", 1_000, 9_000));
        holdups.add(Holdup.freeze("frozen", 0, 7_000));
        assertThat(found()).containsOnlyKeys(Finding.REPEAT, Finding.STALE_REPEAT);

        holdups.add(Holdup.freeze("frozen", 1_000, 9_000));
        assertThat(found()).containsOnlyKeys(Finding.REPEAT, Finding.FROZEN_REPEAT);

        exactlyOnce = Set.of("topic");
        assertThat(found()).containsOnlyKeys(Finding.FORBIDDEN_REPEAT, Finding.STALE_REPEAT);
    }

    @Test
    void excusesALateRepeatFromAStalledLinkOnlyIfItWasSentBeforeTheHealing() {
        Operation first = send(1_000, COMMITTED);
        arrive(first, send(2_000, COMMITTED));
        copies.add(new Copy(first.number(), "topic", "key", true, "id-0", 1_000, 1_500, 9_010, "node.1", ""));

        holdups.add(Holdup.stall("other", 9_000));
        holdups.add(Holdup.stall("node", 1_400));
        holdups.add(Holdup.stall("node", 9_500));
        assertThat(found()).containsOnlyKeys(Finding.REPEAT, Finding.STALE_REPEAT);

        holdups.add(Holdup.stall("node", 9_000));
        assertThat(found()).containsOnlyKeys(Finding.REPEAT, Finding.STALLED_REPEAT);
    }

    @Test
    void neverExcusesAnInstanceThatOvertookItself() {
        Operation first = send(1_000, COMMITTED);
        arrive(first, send(2_000, COMMITTED));
        arrive(first, "a", 9_100);
        holdups.add(Holdup.freeze("a", 1_000, 9_000));
        assertThat(found()).containsOnlyKeys(Finding.REPEAT, Finding.STALE_REPEAT);
    }

    @Test
    void findsAnOverdueMessageThatCouldNotBeCancelledWhileItsTopicWasDead() {
        Operation message = send(1_000, COMMITTED);
        change(CANCEL, message, 0, "TOO_LATE", COMMITTED, 5_000);
        arrive(message, "a", 60_000);

        dead = new DeadSpell(Set.of("topic"), 2_000, 4_000);
        assertThat(found()).isEmpty();

        dead = new DeadSpell(Set.of("topic"), 2_000, 6_000);
        assertThat(found()).containsOnly(entry(Finding.WRONG_REFUSAL, 1L));
    }

    @Test
    void findsALiveTopicHeldUpBesideADeadOneOnceTheFaultsAreOver() {
        arrive(send(1_000, COMMITTED), "a", 30_000);

        dead = new DeadSpell(Set.of("other"), 20_000, 40_000);
        assertThat(found()).isEmpty();

        dead = new DeadSpell(Set.of("other"), 19_999, 40_000);
        assertThat(found()).containsOnly(entry(Finding.HELD_UP, 1L));
    }

    private Operation send(long due, Fate fate) {
        int number = calls.size();
        return send(due, new Attempt(number, "a", number * 10L, number * 10L + 1, fate));
    }

    private Operation send(long due, Attempt attempt) {
        Operation send = new Operation(Verb.SEND, calls.size(), "topic", "key", due, false, null);
        calls.add(new Call(send, "id-" + send.number(), attempt));
        return send;
    }

    private Operation change(Verb verb, Operation send, long due, String answer, Fate fate, long at) {
        Operation change = send.then(verb, due, null);
        calls.add(new Call(change, answer, new Attempt(calls.size(), "a", at, at + 1, fate)));
        return change;
    }

    private void arrive(Operation... messages) {
        for (Operation message : messages) {
            arrive(message, "a", message.dueMillis());
        }
    }

    private void arrive(Operation message, String instance, long at) {
        int number = message.number();
        copies.add(new Copy(number, "topic", "key", true, "id-" + number, message.dueMillis(), at, at, instance, ""));
    }

    private Verdict check() {
        return Checker.check(calls, copies, exactlyOnce, holdups, dead);
    }

    private Map<Finding, Long> found() {
        return check().counts();
    }
}
