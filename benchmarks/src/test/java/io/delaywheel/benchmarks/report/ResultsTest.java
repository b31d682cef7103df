package io.delaywheel.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.benchmarks.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {

    private final Results results = new Results();

    @TempDir
    Path directory;

    @Test
    void mergesALaterRunIntoAnEarlierFile() throws Exception {
        Path file = directory.resolve("results.json");
        results.replace("drain", "delaywheel", Map.of("stale", List.of(1.0)));
        results.replace("drain", "db-scheduler", Map.of("per_second", List.of(5.0)));
        results.write(file);

        Results merged = Results.read(file);
        merged.replace("drain", "delaywheel", Map.of("per_second", List.of(90.0, 10.0, 20.0)));

        assertThat(merged.rows())
                .containsExactly(
                        new Row("drain", "db-scheduler", "per_second", 5),
                        new Row("drain", "delaywheel", "per_second", 20),
                        new Row("drain", "delaywheel", "per_second.min", 10),
                        new Row("drain", "delaywheel", "per_second.max", 90));
    }

    @Test
    void saysWhichTargetsAreMissed() {
        results.replace("drain", "delaywheel", Map.of("per_second", List.of(700.0)));
        results.replace("drain", "db-scheduler", Map.of("per_second", List.of(100.0)));
        results.replace("lateness", "delaywheel", Map.of("p99_ms", List.of(3.0)));
        results.replace("cascade", "delaywheel", Map.of("p99_ms", List.of(12.0)));
        results.replace("scale", "delaywheel", Map.of("p99_ms", List.of(14.0), "base_p99_ms", List.of(3.0)));

        assertThat(Targets.table(results).toString().replaceAll(" +", " "))
                .contains("| drain per_second | 700 | db-scheduler | 100 | 7 | at least 8 x | NO |")
                .contains("| cascade p99_ms | 12 | lateness p99_ms | 3 | 4 | at most 2 x | yes |")
                .contains("| base_p99_ms | 3 | 4.67 | at most 1.20 x | NO |")
                .contains("| lateness p99_ms | 3 | | | | at most 100 | yes |");
    }

    @Test
    void judgesEachDatabaseByItsOwnControl() {
        results.replace("dead-topics", "delaywheel", Map.of("p99_ms", List.of(90.0), "base_p99_ms", List.of(20.0)));
        results.replace(
                "dead-topics-mysql", "delaywheel", Map.of("p99_ms", List.of(90.0), "base_p99_ms", List.of(19.0)));

        assertThat(Targets.table(results).toString().replaceAll(" +", " "))
                .contains("| dead-topics p99_ms | 90 | base_p99_ms | 20 | 4.50 | at most 2 x + 50 | yes |")
                .contains("| dead-topics-mysql p99_ms | 90 | base_p99_ms | 19 | 4.74 | at most 2 x + 50 | NO |");
    }

    @Test
    void countsAScenarioThatDidNotFinishAsMissed() {
        results.replace(
                "fan-out", "delaywheel", Map.of("base_last_ms", List.of(100.0), Results.UNFINISHED, List.of(90.0)));

        assertThat(Targets.table(results).toString().replaceAll(" +", " "))
                .contains(
                        "| fan-out last_ms | | base_last_ms | 100 | | at most 5 x + 100 | NO: did not finish in 90 s |");
    }

    @Test
    void saysWhenAPeerRanAtAnotherScale() {
        results.replace("drain", "delaywheel", Map.of("per_second", List.of(1_200.0)));
        results.replace("drain", "db-scheduler", Map.of("per_second", List.of(100.0), "scale", List.of(0.2)));

        assertThat(Targets.table(results).toString()).contains("db-scheduler at scale 0.2");
    }
}
