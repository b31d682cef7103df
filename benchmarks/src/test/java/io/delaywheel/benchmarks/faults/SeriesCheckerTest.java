package io.delaywheel.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeriesCheckerTest {

    private static final SeriesPlan OPEN = new SeriesPlan(1, "orders", 1_000, 1_000, null);

    /** Each copy is its id, due time and time of publishing, in seconds. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a 1 1, b 2 2, c 3 3        |   | NONE
            a 1 1, c 3 3               |   | LOST
            a 1 1, b 2 2               |   | LOST
            a 1 1, b 2 2, x 2 2, c 3 3 |   | DOUBLED
            a 1 1, b 2 2, b 2 3, c 3 3 |   | REPEAT
            a 1 1, b 2 1, c 3 3        |   | EARLY
            b 2 2, a 1 2, c 3 3        |   | OUT_OF_ORDER
            a 1 1, b 2 2, c 3 3, d 4 4 |   | DAMAGED
            a 1 1                      | 2 | NONE
            b 2 2                      | 2 | LOST
            a 1 1, b 2 2, c 3 3        | 2 | AFTER_CANCEL
            """)
    void findsWhatIsPlanted(String arrivals, Long cancelled, String finding) {
        List<Copy> copies = Stream.of(arrivals.split(", ", 0))
                .map(copy -> copy.split(" ", 0))
                .map(parts -> new Copy(
                        1,
                        "orders",
                        OPEN.label(),
                        true,
                        parts[0],
                        1_000 * Long.parseLong(parts[1]),
                        1_000 * Long.parseLong(parts[2]),
                        9_000,
                        "node",
                        ""))
                .toList();
        Verdict verdict = new Verdict();

        SeriesChecker.check(
                cancelled == null ? OPEN.endingAt(3_500) : OPEN,
                cancelled == null ? null : cancelled * 1_000,
                copies,
                false,
                verdict);

        assertThat(verdict.counts())
                .isEqualTo(finding.equals("NONE") ? Map.of() : Map.of(Finding.valueOf(finding), 1L));
    }
}
