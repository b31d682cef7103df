package io.delaywheel.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.benchmarks.faults.HistoryChecker.Recorded;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HistoryCheckerTest {

    private static final Operation SEND = new Operation(Operation.Verb.SEND, 1, "topic", null, 1_000, false, null);
    private static final Call.Attempt COMMITTED = new Call.Attempt(1, "new", 0, 1, Call.Fate.COMMITTED);
    private static final List<Call> SENT = List.of(new Call(SEND, "id", COMMITTED));
    private static final List<Call> WITHDRAWN =
            List.of(SENT.get(0), new Call(SEND.then(Operation.Verb.CANCEL, 0, "id"), "CANCELLED", COMMITTED));
    private static final Copy COPY = new Copy(1, "topic", null, true, "id", 1_000, 1_001, 1_002, "new", "3:4:-1");
    private static final Recorded DELIVERED = new Recorded("id", true, false, 1_000, "3:4:-1");
    private static final Recorded CANCELLED = new Recorded("id", false, false, 1_000, null);

    private static Set<Finding> check(long sinceMillis, List<Call> calls, List<Copy> copies, Recorded... history) {
        Verdict verdict = new Verdict();
        HistoryChecker.check(List.of(history), sinceMillis, calls, copies, "new"::equals, verdict);
        return verdict.counts().keySet();
    }

    @Test
    void aTrueHistoryPassesAndSoDoesAGapThatItAdmits() {
        assertThat(check(0, SENT, List.of(COPY), DELIVERED)).isEmpty();
        assertThat(check(0, WITHDRAWN, List.of(), CANCELLED)).isEmpty();
        assertThat(check(0, SENT, List.of(COPY, COPY), DELIVERED)).isEmpty();
        assertThat(check(2_000, SENT, List.of(COPY))).isEmpty();
    }

    @Test
    void aMissingEndingIsFound() {
        assertThat(check(0, SENT, List.of(COPY))).containsExactly(Finding.MISSING_ENDING);
        assertThat(check(0, WITHDRAWN, List.of())).containsExactly(Finding.MISSING_ENDING);
    }

    @Test
    void eachKindOfFalseEndingIsFound() {
        assertThat(List.of(
                        check(0, SENT, List.of(), DELIVERED),
                        check(0, SENT, List.of(), CANCELLED),
                        check(0, WITHDRAWN, List.of(COPY), CANCELLED),
                        check(0, SENT, List.of(COPY), DELIVERED, DELIVERED),
                        check(
                                0,
                                SENT,
                                List.of(
                                        COPY,
                                        new Copy(1, "topic", null, true, "id", 1_000, 1_500, 1_501, "new", "3:9:-1")),
                                DELIVERED),
                        check(0, SENT, List.of(COPY), new Recorded("id", true, false, 1_000, null)),
                        check(0, SENT, List.of(COPY), new Recorded("id", true, false, 1_000, "3:5:-1"))))
                .containsOnly(Set.of(Finding.FALSE_ENDING));
    }
}
