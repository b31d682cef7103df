package io.delaywheel.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delaywheel.spring.TestApp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds the Grafana dashboard of the docs to what Prometheus would scrape. */
@Tag("ci")
class GrafanaTest {

    private static final Pattern SELECTOR = Pattern.compile("(\\w+)\\{([^}]*)}");
    private static final Pattern LABEL = Pattern.compile("(\\w+)(=~|=)\"([^\"]*)\"");
    private static final Pattern GROUPING = Pattern.compile("by \\(([^)]*)\\)");
    private static final Pattern LEGEND = Pattern.compile("\\{\\{(\\w+)}}");

    /** Prometheus adds these itself. */
    private static final Set<String> OF_THE_TARGET = Set.of("job", "instance");

    @Test
    void everyQueryFindsItsSeriesAndLabelsInARealScrape() throws IOException {
        JsonNode dashboard =
                new ObjectMapper().readTree(Path.of("../docs/grafana.json").toFile());
        TestApp app = Site.unsecured().set("management.endpoints.web.exposure.include", "prometheus");
        try (Site site = new Site(app, "http://127.0.0.1:${local.server.port}/actuator")) {
            site.pending("orders", "a");
            List<String> scrape = site.get("/prometheus").body().lines().toList();

            List<JsonNode> targets = dashboard.findParents("expr");
            assertThat(targets)
                    .hasSizeGreaterThan(10)
                    .allSatisfy(target -> assertThat(faults(
                                    target.get("expr").asText(),
                                    target.path("legendFormat").asText(),
                                    scrape))
                            .isEmpty());
            assertThat(dashboard.findValuesAsText("definition"))
                    .containsExactly("label_values(delay_shards_unowned, job)");
            assertThat(faults(
                            "sum by (topic) (delay_delivered_total{flow=\"free\"} + delay_pending{level=\"weeks\"} + delay_late{})",
                            "{{to}}",
                            scrape))
                    .hasSize(5);
        }
    }

    private static List<String> faults(String query, String legend, List<String> scrape) {
        List<String> faults = new ArrayList<>();
        Set<String> labels = new HashSet<>(OF_THE_TARGET);
        List<MatchResult> selectors = SELECTOR.matcher(query).results().toList();
        assertThat(selectors)
                .as(query)
                .hasSize(query.split("delay_", -1).length - 1)
                .isNotEmpty();
        for (MatchResult selector : selectors) {
            List<String> wanted = LABEL.matcher(selector.group(2))
                    .results()
                    .filter(label -> !OF_THE_TARGET.contains(label.group(1)))
                    .map(MatchResult::group)
                    .toList();
            List<String> series = scrape.stream()
                    .filter(line -> line.matches(selector.group(1) + "[ {].*")
                            && wanted.stream().allMatch(line::contains))
                    .toList();
            if (series.isEmpty()) {
                faults.add("no series " + selector.group());
            }
            series.forEach(line -> LABEL.matcher(line).results().forEach(label -> labels.add(label.group(1))));
        }
        List<String> grouped = GROUPING.matcher(query)
                .results()
                .flatMap(by -> Stream.of(by.group(1).split(", ")))
                .toList();
        grouped.stream().filter(label -> !labels.contains(label)).forEach(label -> faults.add("no label " + label));
        LEGEND.matcher(legend)
                .results()
                .filter(label -> !grouped.contains(label.group(1)))
                .forEach(label -> faults.add("the legend's " + label.group() + " is summed away"));
        return faults;
    }
}
