package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Heap;
import io.delaywheel.benchmarks.app.Hold;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.StatementCounter;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.app.TenantsSubject;
import io.delaywheel.benchmarks.app.Traffic;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a wheel for each tenant costs, and what more database servers bring. */
final class ManyTenants {
    private static final int PER_SECOND = 200;

    private ManyTenants() {}

    /** Applications with 1, 10 and 100 tenants.  */
    static void hundred(Bench bench) throws IOException {
        bench.discardWarm();
        int many = bench.scaled(100, 10);
        try (Database one = bench.databases().create();
                Database ten = bench.databases().create();
                Database hundred = bench.databases().create()) {
            try (Child<Subject> app = start(bench, ten, 10)) {
                traffic(bench, app, bench.warmUpScaled(15_000, 1_000));
                footprint(bench, app, "base_");
            }
            try (Child<Subject> alone = start(bench, one, 1);
                    Child<Subject> app = start(bench, hundred, many)) {
                traffic(bench, app, bench.warmUpScaled(40_000, 1_000));

                traffic(bench, alone, bench.warmUpScaled(20_000, 1_000));
                bench.byTurns(List.of(
                        () -> bench.record("base_p99_ms", traffic(bench, alone, 10_000)),
                        () -> bench.record("p99_ms", traffic(bench, app, 10_000))));
                traffic(bench, app, 3_000);
                footprint(bench, app, "");
                idle(bench, app, many);
            }
        }
    }

    private static Child<Subject> start(Bench bench, Database database, int tenants) throws IOException {
        return bench.start(database, List.of(StatementCounter.ON), List.of(TenantsSubject.SCHEMAS + tenants));
    }

    private static double traffic(Bench bench, Child<Subject> app, int millis) throws IOException {
        long start = System.currentTimeMillis() + 2_000;
        Traffic traffic = new Traffic(bench.newTopic(), PER_SECOND, start, start + millis, 3_000, Shape.NAMED);
        try (Arrivals arrivals = new Arrivals(bench.client(), traffic.topic(), traffic.most())) {
            arrivals.await(app.call(traffic).count());
            arrivals.requireNoneEarly();
            return arrivals.lateness(start, start + millis).percentile(0.99);
        }
    }

    /** Straight after traffic. */
    private static void footprint(Bench bench, Child<Subject> app, String prefix) {
        bench.record(prefix + "threads", app.call(new TenantsSubject.CountThreads()));
        bench.record(prefix + "heap_mb", app.call(new Heap()));
    }

    /** A wheel polls at its full pace for half a minute after it has met a message that was nearly due. */
    private static void idle(Bench bench, Child<Subject> app, int tenants) {
        Processes.sleep(31_000);
        long before = app.call(new StatementCounter());
        long startNanos = System.nanoTime();
        Processes.sleep(10_000);
        bench.record(
                "statements_per_tenant",
                (app.call(new StatementCounter()) - before) * 1e9 / (System.nanoTime() - startNanos) / tenants);
    }

    /** The same named messages are stored and drained on 1, 2 and 4 servers. */
    static void servers(Bench bench) throws IOException {
        bench.discardWarm();
        try (Servers one = new Servers(bench, 1);
                Servers two = new Servers(bench, 2);
                Servers four = new Servers(bench, 4)) {
            List<Servers> all = List.of(one, two, four);
            for (Servers each : all) {
                each.work(bench.warmUpScaled(50_000, 1_000));
            }
            bench.byTurns(all.stream().<Bench.Step>map(each -> each::measure).toList());
        }
    }

    private static final class Servers implements AutoCloseable {
        private final Bench bench;
        private final List<DatabaseServer> servers = new ArrayList<>();
        private final List<Database> databases;
        private final Child<Subject> app;

        Servers(Bench bench, int count) throws IOException {
            this.bench = bench;
            while (servers.size() < count) {
                servers.add(DatabaseServer.fromOptions("bench"));
            }
            databases = servers.stream().map(DatabaseServer::create).toList();
            app = bench.start(
                    databases.get(0),
                    List.of(),
                    List.of(TenantsSubject.DATABASES
                            + databases.stream().map(Database::url).collect(Collectors.joining(","))));
        }

        void measure() throws IOException {
            int messages = bench.scaled(200_000, 2_000);
            List<Duration> before = cpuTimes();
            work(messages);
            List<Duration> after = cpuTimes();
            bench.record(
                    "busiest_of_" + servers.size() + "_cpu_us",
                    IntStream.range(0, servers.size())
                                    .mapToLong(i ->
                                            after.get(i).minus(before.get(i)).toNanos())
                                    .max()
                                    .orElseThrow()
                            / 1e3
                            / messages);
        }

        /** The vacuum is part of the work. */
        void work(int messages) throws IOException {
            try (Arrivals arrivals = bench.listen(messages)) {
                app.call(new Hold(arrivals.topic(), true));
                app.call(Load.at(arrivals.topic(), messages, System.currentTimeMillis())
                        .shaped(Shape.NAMED));
                app.call(new Hold(arrivals.topic(), false));
                arrivals.await(messages);
            }
            for (Database database : databases) {
                while (!database.isEmpty("delay_message")) {
                    Processes.sleep(100);
                }
                database.reclaim();
            }
        }

        private List<Duration> cpuTimes() {
            return servers.stream()
                    .map(server -> Processes.cpuTime(server.process()
                            .orElseThrow(() -> new IllegalArgumentException(
                                    "This scenario starts its own servers. Leave -Dbench.url out."))
                            .handle()))
                    .toList();
        }

        @Override
        public void close() {
            app.close();
            servers.forEach(DatabaseServer::close);
        }
    }
}
