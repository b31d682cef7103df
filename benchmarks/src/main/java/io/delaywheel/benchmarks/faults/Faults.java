package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.faults.FaultRun.Mode;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.Options;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Runs the fault harness once for each chosen mode. The options are system properties.
 *
 * <ul>
 *   <li><b>{@code faults.messages}:</b> Sends that must be committed; at most 3,000,000, as the history is kept in
 *       memory. The workload goes on until the faults are over. Default: 1,000,000.
 *   <li><b>{@code faults.count}:</b> Faults. Default: 100.
 *   <li><b>{@code faults.seconds}:</b> The least time over which both are spread. A slow machine takes longer.
 *       Default: 300.
 *   <li><b>{@code faults.seed}:</b> Fixes the sequence of faults and the workload's random choices. Timing still
 *       differs from run to run. Default: 1.
 *   <li><b>{@code faults.destinations}:</b> Topics, up to 1,000. Default: 2.
 *   <li><b>{@code faults.dead}:</b> How many of them the broker refuses until the faults are over. Two must stay
 *       alive. Default: 0.
 *   <li><b>{@code faults.series}:</b> Series beside the single messages, up to 1,000. Default: 100.
 *   <li><b>{@code faults.modes}:</b> A run for each. {@code mixed} has half of the destinations in each mode. Default:
 *       {@code default,exactly-once}.
 *   <li><b>{@code faults.kinds}:</b> Kinds of fault, separated by commas. With {@code restart} alone, any repeat fails
 *       the run. Default: all.
 *   <li><b>{@code faults.versions}:</b> May be {@code both}, which runs the last release beside it. Default:
 *       {@code checkout}.
 *   <li><b>{@code faults.setup}:</b> May be {@code cluster}, {@code standby} or {@code tenants}, for distributed parts.
 *       Default: {@code single}.
 *   <li><b>{@code faults.database}:</b> May be {@code mysql} or {@code mariadb}. Default: {@code postgresql}.
 *   <li><b>{@code faults.binaries}:</b> The directory of the server's programs. Default: {@code PATH} and the usual
 *       places.
 *   <li><b>{@code faults.url}:</b> The JDBC URL of a running server on this machine's clock, with a user who may
 *       create databases. It is never restarted. Default: none.
 * </ul>
 *
 * <h2>Set-ups</h2>
 *
 * <ul>
 *   <li><b>{@code cluster}:</b> ZooKeeper, two bookies and two brokers, each a process, from Pulsar's Maven artifacts.
 *       {@code broker-kill} ends the owner of a busy topic, and {@code bundle-move} hands its bundle to the other
 *       broker.
 *   <li><b>{@code standby}:</b> PostgreSQL with a synchronous standby. {@code promote} kills the primary, promotes the
 *       standby and leads the applications to it.
 *   <li><b>{@code tenants}:</b> Three PostgreSQL servers behind a routing data source. {@code database-outage} kills
 *       one of them for a while.
 * </ul>
 *
 * <p>On the cluster, an unchanged producer also sends through intake, and a {@code CompactedTable} is read while its
 * topic is written and compacted. A message lost or early there, or a stale value, fails the run.
 */
public final class Faults {

    private static final Path TARGET = Processes.buildDirectory();

    private Faults() {}

    public static void main(String[] args) {
        Processes.exitAfter(Faults::run);
    }

    private static boolean run() throws Exception {
        Processes.saveClassPath(TARGET.resolve("java.args"));
        int messages = (int) Options.number("faults.messages", 1_000_000, 1, 3_000_000);
        int destinations = (int) Options.number("faults.destinations", Topics.BUSY, Topics.BUSY, 1_000);
        int dead = (int) Options.number("faults.dead", 0, 0, destinations - Topics.BUSY);
        int series = (int) Options.number("faults.series", 100, 0, 1_000);
        int count = (int) Options.number("faults.count", 100, 0, 2_000);
        int seconds = (int) Options.number("faults.seconds", 300, 1, 86_400);
        long seed = (long) Options.number("faults.seed", 1, 0, Integer.MAX_VALUE);
        SetUp setUp = SetUp.valueOf(Options.choice(
                        "faults.setup",
                        Arrays.stream(SetUp.values()).map(SetUp::label).toList())
                .toUpperCase(Locale.ROOT));
        List<Fault> kinds = kinds(setUp);
        boolean both =
                Options.choice("faults.versions", List.of("checkout", "both")).equals("both");
        List<Version> versions = both ? List.of(Version.RELEASE, Version.CHECKOUT) : List.of(Version.CHECKOUT);
        if (setUp != SetUp.SINGLE
                && (both || dead > 0 || Options.text("faults.url").isPresent())) {
            throw new IllegalArgumentException(
                    "-Dfaults.setup=" + setUp.label() + " takes no faults.versions, faults.dead or faults.url.");
        }
        boolean passed = true;
        List<Mode> modes = modes();
        for (Mode mode : modes) {
            List<DatabaseServer> servers = start(setUp);
            try {
                String name = "faults-" + servers.get(0).vendor().label() + "-" + mode.label + (both ? "-both" : "")
                        + (setUp == SetUp.SINGLE ? "" : "-" + setUp.label());
                Outcome outcome = new FaultRun(
                                setUp,
                                mode,
                                messages,
                                destinations,
                                dead,
                                series,
                                count,
                                seconds,
                                seed,
                                kinds,
                                versions,
                                TARGET.resolve(name))
                        .run(servers);
                String report = "%s %s, seed %d%n%n%s"
                        .formatted(outcome.passed() ? "PASSED" : "FAILED", name, seed, outcome.report());
                Files.writeString(TARGET.resolve(name + ".md"), report);
                System.out.println("\n" + report);
                passed &= outcome.passed();
            } finally {
                servers.forEach(DatabaseServer::close);
            }
        }
        return passed;
    }

    private static List<DatabaseServer> start(SetUp setUp) throws IOException {
        List<DatabaseServer> servers = new ArrayList<>();
        while (servers.size() < setUp.databases()) {
            DatabaseServer server = DatabaseServer.fromOptions("faults");
            servers.add(setUp == SetUp.STANDBY ? server.withStandby() : server);
        }
        return servers;
    }

    private static List<Mode> modes() {
        if (Options.text("faults.modes").isEmpty()) {
            return List.of(Mode.DEFAULT, Mode.EXACTLY_ONCE);
        }
        List<String> labels = Options.choices(
                "faults.modes",
                Arrays.stream(Mode.values()).map(mode -> mode.label).toList());
        return Arrays.stream(Mode.values())
                .filter(mode -> labels.contains(mode.label))
                .toList();
    }

    /** A server that the user runs is never restarted. */
    private static List<Fault> kinds(SetUp setUp) {
        List<Fault> possible = setUp.kinds().stream()
                .filter(fault -> fault != Fault.DATABASE_RESTART
                        || Options.text("faults.url").isEmpty())
                .toList();
        List<String> labels = Options.choices(
                "faults.kinds", possible.stream().map(Fault::label).toList());
        return possible.stream().filter(fault -> labels.contains(fault.label())).toList();
    }
}
