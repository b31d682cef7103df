package io.delaywheel.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.benchmarks.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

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
        results.replace("drain", "delaywheel", Map.of("per_second", List.of(1_100.0)));
        results.replace("drain", "db-scheduler", Map.of("per_second", List.of(100.0)));
        results.replace("lateness", "delaywheel", Map.of("p99_ms", List.of(3.0)));
        results.replace("cascade", "delaywheel", Map.of("p99_ms", List.of(12.0)));
        results.replace("scale", "delaywheel", Map.of("p99_ms", List.of(14.0), "base_p99_ms", List.of(3.0)));

        assertThat(Targets.table(results).toString().replaceAll(" +", " "))
                .contains("| db-scheduler | 11 | at least 12 | NO |")
                .contains("| cascade p99_ms | lateness p99_ms | 4 | at most 2 | yes |")
                .contains("| scale base_p99_ms | 4.67 | at most 1.20 | NO |")
                .contains("| lateness p99_ms | | 3 | at most 100 | yes |");
    }

    @Test
    void claimsNoRatioAgainstAPeerThatIsAlwaysEarly() {
        results.replace("lateness", "delaywheel", Map.of("p99_ms", List.of(3.0)));
        results.replace("lateness", "pulsar-native", Map.of("p99_ms", List.of(-400.0)));

        assertThat(Targets.table(results).toString().replaceAll(" +", " "))
                .contains("| pulsar-native | none | at most 0.050 | NO |");
    }

    @Test
    void saysWhenAPeerRanAtAnotherScale() {
        results.replace("drain", "delaywheel", Map.of("per_second", List.of(1_200.0)));
        results.replace("drain", "db-scheduler", Map.of("per_second", List.of(100.0), "scale", List.of(0.2)));

        assertThat(Targets.table(results).toString()).contains("db-scheduler at scale 0.2");
    }

    @Test
    void drawsBarsInProportion() throws Exception {
        results.replace("drain", "delaywheel", Map.of("per_second", List.of(400.0)));
        results.replace("drain", "a<peer>", Map.of("per_second", List.of(100.0)));
        results.write(directory.resolve("results.json"));

        NodeList boxes = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("results.svg").toFile())
                .getElementsByTagName("rect");
        assertThat(((Element) boxes.item(1)).getAttribute("width")).isEqualTo("500.0");
        assertThat(((Element) boxes.item(2)).getAttribute("width")).isEqualTo("125.0");
    }
}
