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
        List<Scenario> chosen = Scenario.ALL.stream()
                .filter(scenario -> names.contains(scenario.name()))
                .map(scenario -> new Scenario(
                        scenario.name(),
                        scenario.work(),
                        scenario.contenders().stream()
                                .filter(contender -> systems.contains(contender.label()))
                                .toList()))
                .filter(scenario -> !scenario.contenders().isEmpty())
                .toList();
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("None of " + names + " applies to " + systems + ". Choose others.");
        }
        return chosen;
    }

    /** Takes one system at a time through all its scenarios, so that they share a warm application. */
    private void measure(List<Scenario> scenarios) throws IOException {
        List<Contender> left = new ArrayList<>(scenarios.stream()
                .flatMap(scenario -> scenario.contenders().stream())
                .distinct()
                .sorted()
                .toList());
        FileSystemUtils.deleteRecursively(plan.logs());
        System.out.println("Starting the servers. The applications log to " + plan.logs());
        try (DatabaseServer databases = DatabaseServer.fromOptions("bench")) {
            String suffix = (databases.vendor() == Vendor.POSTGRESQL
                            ? ""
                            : "-" + databases.vendor().label())
                    + Options.text("bench.label").map(label -> "-" + label).orElse("");
            while (!left.isEmpty()) {
                try (Bench bench = new Bench(plan, databases, left.get(0))) {
                    while (!left.isEmpty() && bench.suits(left.get(0))) {
                        Contender contender = left.remove(0);
                        scenarios.stream()
                                .filter(scenario -> scenario.contenders().contains(contender))
                                .forEach(scenario -> measure(bench, scenario, contender, scenario.name() + suffix));
                    }
                }
            }
        }
    }

    private void measure(Bench bench, Scenario scenario, Contender contender, String name) {
        try {
            results.replace(name, contender.label(), bench.measure(scenario, contender));
            results.write(file);
        } catch (Exception e) {
            LoggerFactory.getLogger(Benchmarks.class).error("{} failed for {}", name, contender.label(), e);
            results.replace(name, contender.label(), Map.of());
            failures.add(name + " " + contender.label() + ": " + e.getMessage());
        }
    }
}
