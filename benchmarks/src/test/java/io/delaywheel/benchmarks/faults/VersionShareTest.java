package io.delaywheel.benchmarks.faults;

import static io.delaywheel.benchmarks.rig.Version.CHECKOUT;
import static io.delaywheel.benchmarks.rig.Version.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.benchmarks.faults.Call.Attempt;
import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import io.delaywheel.benchmarks.rig.Version;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VersionShareTest {
    private static final Map<String, Version> INSTANCES = Map.of("old", RELEASE, "new", CHECKOUT);
    private static final List<Call> CALLS = List.of(
            call(Verb.SEND, 1, "old", "id"),
            call(Verb.SEND, 2, "new", "id"),
            call(Verb.SEND, 3, "new", "id"),
            call(Verb.CANCEL, 3, "old", "CANCELLED"));

    @Test
    void countsWhatAVersionDidToTheOthersMessages() {
        List<Copy> copies = List.of(copy(1, "old"), copy(2, "old"));

        assertThat(VersionShare.of(RELEASE, INSTANCES, CALLS, copies))
                .isEqualTo(new VersionShare(RELEASE, 1, 1, 1, 2, 1));
    }

    @Test
    void aRunPassesWhenEachDeliveredTheOthersMessages() {
        assertThat(outcome(copy(1, "new"), copy(2, "old")).passed()).isTrue();
    }

    @Test
    void aRunFailsWhenAVersionDeliveredNoneOfTheOthers() {
        assertThat(outcome(copy(1, "old"), copy(2, "old")).passed()).isFalse();
    }

    private static Outcome outcome(Copy... copies) {
        List<VersionShare> shares = Stream.of(RELEASE, CHECKOUT)
                .map(version -> VersionShare.of(version, INSTANCES, CALLS, List.of(copies)))
                .toList();
        return new Outcome(new Verdict(), CALLS, copies.length, Map.of(), 0, List.of(), 0, List.of(), shares, 0);
    }

    private static Call call(Verb verb, int number, String instance, String answer) {
        return new Call(
                new Operation(verb, number, "topic", null, 0, false, null),
                answer,
                new Attempt(number, instance, 0, 0, Fate.COMMITTED));
    }

    private static Copy copy(int number, String instance) {
        return new Copy(number, "topic", null, true, "id", 0, 0, 0, instance, "");
    }
}
