package io.delaywheel.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyTest {

    private static final Instant DUE = Instant.parse("2030-01-01T00:00:00Z");
    private static final Instant BEFORE = DUE.minusMillis(1);

    @Test
    void theDemoFailsOnEachKindOfFault() {
        Tally tally = new Tally();
        List.of("punctual", "early", "wrongly due", "lost").forEach(order -> tally.expect(order, DUE));

        tally.add(new TimeoutHandled("punctual", DUE, DUE));
        tally.add(new TimeoutHandled("early", DUE, BEFORE));
        tally.add(new TimeoutHandled("wrongly due", BEFORE, BEFORE));
        tally.add(new TimeoutHandled("rolled back", DUE, DUE));

        assertThat(tally.faults())
                .containsExactly(
                        "early came early",
                        "wrongly due came early",
                        "rolled back was not expected",
                        "lost is missing");
    }
}
