package io.delaywheel.benchmarks;

import io.delaywheel.benchmarks.app.Contender;
import io.delaywheel.benchmarks.report.Results;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.Options;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Vendor;
import io.delaywheel.benchmarks.scenario.Bench;
import io.delaywheel.benchmarks.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/**
 * Runs the chosen scenarios on the chosen systems. The options are system properties.
 *
 * <ul>
 *   <li><b>{@code bench}:</b> Scenarios, separated by commas. {@code report} measures nothing, and prints the tables
 *       again. Default: all.
 *   <li><b>{@code bench.systems}:</b> Systems, separated by commas. Default: all but {@code release}.
 *   <li><b>{@code bench.scale}:</b> Multiplies counts and durations, down to a floor for each. With 5, a drain has a
 *       million messages. Default: 1.
 *   <li><b>{@code bench.warmup}:</b> Multiplies the warm-up. Default: 1.
 *   <li><b>{@code bench.runs}:</b> Runs of each measurement. Default: 3.
 *   <li><b>{@code bench.limit}:</b> The seconds that a load or a wait may take in the drains, in scheduling, and in
 *       {@code dead-topics} to {@code inspect-topics}. After that the scenario ends with "did not finish". Raise it
 *       with the scale. Default: 90.
 *   <li><b>{@code bench.results}:</b> The results file: a list of {@code {"scenario", "system", "metric", "value"}}.
 *       Default: {@code benchmarks/target/results.json}.
 *   <li><b>{@code bench.database}:</b> May be {@code mysql} or {@code mariadb}, whose name is then added to each
 *       scenario's, as in {@code drain-mysql}. Default: {@code postgresql}.
 *   <li><b>{@code bench.binaries}:</b> The directory of the server's programs. Default: {@code PATH} and the usual
 *       places.
 *   <li><b>{@code bench.url}:</b> The JDBC URL of a running server on this machine's clock, with a user who may create
 *       databases. The run drops the ones that it makes. Default: none.
 *   <li><b>{@code bench.spring}:</b> Spring settings for Delaywheel's application, as {@code key=value} with spaces
 *       between. Default: none.
 *   <li><b>{@code bench.jvm}:</b> Options for each application's JVM, with spaces between. Default: none.
 *   <li><b>{@code bench.label}:</b> A suffix for the scenarios' names, which keeps a variant apart in the results.
 *       Default: none.
 *   <li><b>{@code bench.jfr}:</b> Writes a flight recording of each application to {@code bench-logs/}. Default:
 *       false.
 * </ul>
 *
 * <p>A run prints every figure with its range, and each target with both of its sides. It exits with 1 if a scenario
 * failed or did not finish; a missed target shows in the table only. It writes {@code results.json},
 * {@code results.md} and {@code bench-logs/} to {@code benchmarks/target}, and replaces only the results of its own
 * scenarios and systems, so the suite can be run in pieces.
 *
 * <p>For the system {@code release}, {@code .ci/release} builds the jars from the git history; all other libraries are
 * the checkout's. It can take part in the drains without an actuator, and in the lateness and scheduling scenarios.
 *
 * <p>To run again without Maven: {@code java @benchmarks/target/java.args -Dbench=drain
 * io.delaywheel.benchmarks.Benchmarks}
 */
public final class Benchmarks {

    private static final Path TARGET = Processes.buildDirectory();

    private final boolean reportOnly =
            Options.text("bench").filter("report"::equals).isPresent();
    private final Path file = Options.text("bench.results").map(Path::of).orElse(TARGET.resolve("results.json"));
    private final Results results = Results.read(file);
    private final Bench.Plan plan = new Bench.Plan(
            Options.number("bench.scale", 1, 0.001, 100),
            Options.number("bench.warmup", 1, 0, 100),
            (int) Options.number("bench.runs", 3, 1, 100),
            Duration.ofSeconds((long) Options.number("bench.limit", 90, 1, 86_400)),
            Options.flag("bench.jfr"),
            TARGET.resolve("bench-logs"));
    private final List<String> failures = new ArrayList<>();

    private Benchmarks() throws IOException {}

    public static void main(String[] args) {
        Processes.exitAfter(() -> new Benchmarks().run());
    }

    private boolean run() throws IOException {
        Processes.saveClassPath(TARGET.resolve("java.args"));
        if (!reportOnly) {
            measure(chosenScenarios());
        }
        results.write(file);
        System.out.printf("%n%s%nResults are in %s%n", results.tables(), file);
        failures.forEach(failure -> System.out.println("FAILED " + failure));
        return failures.isEmpty();
    }

    private static List<Scenario> chosenScenarios() {
        List<String> names = Options.choices(
                "bench", Scenario.ALL.stream().map(Scenario::name).toList());
        List<String> systems = Options.choices(
                "bench.systems",
                Arrays.stream(Contender.values()).map(Contender::label).toList());
        boolean named = Options.text("bench.systems").isPresent();
        List<Scenario> chosen = Scenario.ALL.stream()
                .filter(scenario -> names.contains(scenario.name()))
                .map(scenario -> new Scenario(
                        scenario.name(),
                        scenario.work(),
                        scenario.contenders().stream()
                                .filter(contender ->
                                        named ? systems.contains(contender.label()) : contender != Contender.RELEASE)
                                .toList()))
                .filter(scenario -> !scenario.contenders().isEmpty())
                .toList();
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("None of " + names + " applies to " + systems + ". Choose others.");
        }
        return chosen;
    }

    private void measure(List<Scenario> scenarios) throws IOException {
        if (scenarios.stream().anyMatch(scenario -> scenario.contenders().contains(Contender.RELEASE))) {
            Contender.RELEASE.version().build();
        }
        FileSystemUtils.deleteRecursively(plan.logs());
        System.out.println("Starting the servers. The applications log to " + plan.logs());
        try (DatabaseServer databases = DatabaseServer.fromOptions("bench")) {
            String suffix = (databases.vendor() == Vendor.POSTGRESQL
                            ? ""
                            : "-" + databases.vendor().label())
                    + Options.text("bench.label").map(label -> "-" + label).orElse("");
            try (Bench bench = new Bench(plan, databases)) {
                scenarios.forEach(scenario -> measure(bench, scenario, scenario.name() + suffix));
            }
        }
    }

    private void measure(Bench bench, Scenario scenario, String name) {
        List<Contender> systems = scenario.contenders();
        try {
            bench.measure(scenario, systems).forEach((system, figures) -> {
                results.replace(name, system.label(), figures);
                if (figures.containsKey(Results.UNFINISHED)) {
                    failures.add(name + " " + system.label() + ": a step did not finish in "
                            + plan.limit().toSeconds() + " s");
                }
            });
            results.write(file);
        } catch (Exception e) {
            List<String> labels = systems.stream().map(Contender::label).toList();
            LoggerFactory.getLogger(Benchmarks.class).error("{} failed for {}", name, labels, e);
            labels.forEach(label -> results.replace(name, label, Map.of()));
            failures.add(name + " " + String.join(" and ", labels) + ": " + e.getMessage());
        }
    }
}
