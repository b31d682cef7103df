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

/** Runs the chosen scenarios on the chosen systems. The options are described in {@code docs/benchmarks.md}. */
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
