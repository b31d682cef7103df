package io.delaywheel.benchmarks.report;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delaywheel.benchmarks.rig.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** The content of {@code results.json}. */
public final class Results {

    /** The metric of a scenario that was given up, with the seconds that its slow step was given. */
    public static final String UNFINISHED = "unfinished_after_seconds";

    static final String LOWEST = ".min";
    static final String HIGHEST = ".max";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** One figure. A metric of several runs has its median here, and its spread under METRIC.min and METRIC.max. */
    public record Row(String scenario, String system, String metric, double value) {}

    private final List<Row> rows = new ArrayList<>();

    /** The results of a file, or none if it does not exist. */
    public static Results read(Path file) throws IOException {
        Results results = new Results();
        if (Files.exists(file)) {
            results.rows.addAll(JSON.readValue(file.toFile(), new TypeReference<List<Row>>() {}));
        }
        return results;
    }

    /** Sets all figures of one system in one scenario, from each metric's value in each run. */
    public void replace(String scenario, String system, Map<String, List<Double>> runsByMetric) {
        rows.removeIf(row -> row.scenario().equals(scenario) && row.system().equals(system));
        runsByMetric.forEach((metric, runs) -> {
            Sample sample = Sample.of(runs);
            add(scenario, system, metric, sample.median());
            if (runs.size() > 1) {
                add(scenario, system, metric + LOWEST, sample.min());
                add(scenario, system, metric + HIGHEST, sample.max());
            }
        });
    }

    private void add(String scenario, String system, String metric, double value) {
        rows.add(new Row(scenario, system, metric, Math.rint(value * 1000) / 1000));
    }

    List<Row> rows() {
        return List.copyOf(rows);
    }

    OptionalDouble find(String scenario, String system, String metric) {
        return rows.stream()
                .filter(row -> row.scenario().equals(scenario)
                        && row.system().equals(system)
                        && row.metric().equals(metric))
                .mapToDouble(Row::value)
                .findFirst();
    }

    /** Writes the JSON file, and beside it the tables as {@code .md} . */
    public void write(Path file) throws IOException {
        Files.createDirectories(file.toAbsolutePath().getParent());
        JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), rows);
        String name = file.getFileName().toString().replaceFirst("\\.json$", "");
        Files.writeString(file.resolveSibling(name + ".md"), tables());
    }

    /** All figures, then the targets, as Markdown. */
    public String tables() {
        Table table = new Table("Scenario", "System", "Metric", "Median", "Range");
        List<String> scenarios = rows.stream().map(Row::scenario).distinct().toList();
        for (String scenario : scenarios) {
            for (Row row : rows) {
                if (row.scenario().equals(scenario)
                        && !row.metric().endsWith(LOWEST)
                        && !row.metric().endsWith(HIGHEST)) {
                    table.add(scenario, row.system(), row.metric(), Table.number(row.value()), range(row));
                }
            }
        }
        return table + "\n" + Targets.table(this);
    }

    private String range(Row row) {
        OptionalDouble lowest = find(row.scenario(), row.system(), row.metric() + LOWEST);
        OptionalDouble highest = find(row.scenario(), row.system(), row.metric() + HIGHEST);
        return lowest.isPresent() && highest.isPresent()
                ? Table.number(lowest.getAsDouble()) + " to " + Table.number(highest.getAsDouble())
                : "";
    }
}
