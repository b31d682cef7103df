package io.delaywheel.benchmarks.scenario;

import io.delaywheel.EngineSettings;
import io.delaywheel.benchmarks.app.Cancels;
import io.delaywheel.benchmarks.app.Inspect;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.StatementCounter;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Vendor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * What the number of topics costs where nothing is delivered. The control has the same messages on one topic, and runs
 * before and after. Only one application is up at a time, since MySQL counts pages for the whole server.
 */
final class TopicCount {

    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final long POLL_MILLIS =
            EngineSettings.DEFAULTS.pollInterval().toMillis();

    /** A PostgreSQL session that has gone idle reports its counts up to 10 s later. */
    private static final long REPORT_MILLIS = 12_000;

    private final Bench bench;
    private final int messages;

    private interface Case {
        void measure(Wheel wheel, int topics, String prefix) throws IOException;
    }

    private TopicCount(Bench bench) {
        this.bench = bench;
        this.messages = Crowds.topics(bench);
    }

    /** The database's work for an empty wheel, whose topics each had a message until it was cancelled. */
    static void idle(Bench bench) throws IOException {
        TopicCount scenario = new TopicCount(bench);
        scenario.compare(List.of(StatementCounter.ON), scenario::countPages);
    }

    /** An operator's calls, while each topic is dead and has one overdue message and one within a month. */
    static void inspect(Bench bench) throws IOException {
        TopicCount scenario = new TopicCount(bench);
        scenario.compare(List.of(), scenario::ask);
    }

    private void compare(List<String> jvmOptions, Case work) throws IOException {
        bench.discardWarm();
        bench.record("topics", messages);
        for (int topics : List.of(1, messages, 1)) {
            try (Wheel wheel = Wheel.start(bench, jvmOptions, List.of())) {
                work.measure(wheel, topics, topics == 1 ? Pending.BASE : "");
            }
        }
    }

    private void countPages(Wheel wheel, int topics, String prefix) throws IOException {
        Load load = Load.at(Crowds.newDeadTopic(bench), messages, System.currentTimeMillis());
        wheel.call(new Cancels.LoadAndCancel(load.over(topics)));
        wheel.await("Sweeping the cancelled messages", () -> wheel.database().isEmpty("delay_wheel_seconds"));
        wheel.database().reclaim();
        Backlogs.settle(bench, wheel.database());
        Processes.sleep(bench.databases().vendor() == Vendor.POSTGRESQL ? REPORT_MILLIS : 2_000);
        long statements = wheel.call(new StatementCounter());
        long pages = bench.databases().pagesRead(wheel.database());
        long start = System.currentTimeMillis();
        Processes.sleep(bench.scaled(8_000, 3_000));
        pages = bench.databases().pagesRead(wheel.database()) - pages;
        double intervals = (double) (System.currentTimeMillis() - start) / POLL_MILLIS;
        statements = wheel.call(new StatementCounter()) - statements;
        if (pages == 0 || statements == 0) {
            throw new IllegalStateException("No work was counted, though leases must be renewed.");
        }
        bench.record(prefix + "pages_per_poll", pages / intervals);
        // A wheel that polls less often when polls are slow would look cheap by the clock alone.
        bench.record(prefix + "pages_per_statement", (double) pages / statements);
        try (Arrivals arrivals = bench.listen(1)) {
            wheel.call(Load.at(arrivals.topic(), 1, System.currentTimeMillis() + 500));
            wheel.await(arrivals, 1);
        }
    }

    private void ask(Wheel wheel, int topics, String prefix) {
        String dead = Crowds.newDeadTopic(bench);
        long now = System.currentTimeMillis();
        wheel.call(Load.at(dead, messages, now).over(topics));
        wheel.call(Load.at(dead, messages, now + DAY).spread(29 * DAY).over(topics));
        for (int run = 0; run < bench.runs(); run++) {
            for (Inspect.Question question : Inspect.Question.values()) {
                bench.record(
                        prefix + question.name().toLowerCase(Locale.ROOT) + "_ms", wheel.call(new Inspect(question)));
            }
        }
        wheel.requireStored(dead, 2L * messages);
    }
}
