package io.delaywheel.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.Version;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("ci")
class FaultRunTest {

    @Test
    @Timeout(value = 420, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void keepsThePromisesUnderOneFaultOfEachKindInBothModes() throws Exception {
        List<Fault> kinds = SetUp.SINGLE.kinds();
        FaultRun run = new FaultRun(
                SetUp.SINGLE,
                FaultRun.Mode.MIXED,
                20_000,
                6,
                2,
                20,
                kinds.size(),
                20,
                1,
                kinds,
                List.of(Version.CHECKOUT),
                Path.of("target", "faults-ci"));
        try (DatabaseServer server = DatabaseServer.fromOptions("faults")) {
            Outcome outcome = run.run(List.of(server));
            System.out.println(outcome.report());

            assertThat(outcome.passed()).as(outcome.report()).isTrue();
            assertThat(outcome.strikes()).extracting(Nemesis.Strike::fault).containsExactlyInAnyOrderElementsOf(kinds);
            assertThat(outcome.copies()).isGreaterThan(15_000);
            assertThat(outcome.destinations()).containsEntry("destinations that got messages", 6L);
            assertThat(outcome.destinations().get("arrivals of their occurrences"))
                    .isGreaterThan(100);
            assertThat(outcome.callsByEnd())
                    .containsKeys(
                            "send: rolled back", "cancel: committed, CANCELLED", "reschedule: committed, RESCHEDULED");
        }
    }
}
