package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Calls;
import io.delaywheel.benchmarks.app.Contender;
import io.delaywheel.benchmarks.app.DelaywheelSubject;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.report.Table;
import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.MachineTime;
import io.delaywheel.benchmarks.rig.Options;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;

/** What a scenario works with: a broker, a database server, applications of the system under test, and the results. */
public final class Bench implements AutoCloseable {

    /** The options that size a run. */
    public record Plan(double scale, double warmUp, int runs, boolean flightRecording, Path logs) {}

    /** A warm application on tables that hold nothing. */
    record Warm(Child<Subject> app, Database database) {}

    private final Plan plan;
    private final DatabaseServer databases;
    private final boolean bucketTracker;
    private final LocalBroker broker;
    private final BrokerAdmin admin;
    private final PulsarClient client;
    private final Backlogs backlogs = new Backlogs(this);
    private final Map<Contender, Map<String, List<Double>>> figures = new EnumMap<>(Contender.class);
    private final Map<Contender, Warm> warm = new EnumMap<>(Contender.class);
    private Contender contender = Contender.DELAYWHEEL;
    private String scenario = "";
    private int round;
    private int runs;
    private @Nullable Child<Subject> withTraffic;
    private int names;

    /** Starts a broker that suits this system. */
    public Bench(Plan plan, DatabaseServer databases, Contender first) throws IOException {
        this.plan = plan;
        this.databases = databases;
        this.bucketTracker = first == Contender.PULSAR_NATIVE_BUCKET;
        // The filter is loaded, but runs in one namespace only.
        LocalBroker.Builder builder = EntryFilters.brokerWith("")
                .setting("allowOverrideEntryFilters", true)
                .fullJit();
        List.of("-XX:+UseG1GC", "-Xms1g", "-Xmx2g", "-XX:MaxDirectMemorySize=2g")
                .forEach(builder::jvmOption);
        builder.setting("brokerDeleteInactiveTopicsEnabled", false);
        if (bucketTracker) {
            builder.setting(
                    "delayedDeliveryTrackerFactoryClassName",
                    "org.apache.pulsar.broker.delayed.BucketDelayedDeliveryTrackerFactory");
        }
        broker = builder.start();
        admin = new BrokerAdmin(broker);
        admin.createDeduplicatedNamespace(DelaywheelSubject.EXACTLY_ONCE_NAMESPACE);
        admin.createFilteredNamespace(IntakeTopic.NAMESPACE);
        client = PulsarClient.builder().serviceUrl(broker.serviceUrl()).build();
    }

    /** Whether this bench's broker is the one for a system. */
    public boolean suits(Contender other) {
        return bucketTracker == (other == Contender.PULSAR_NATIVE_BUCKET);
    }

    /**
     * Runs a scenario, and returns each system's values of each metric, one for each run. Several systems take turns,
     * one run at a time, and change places after each round, so that a drift of the machine meets them alike.
     */
    public Map<Contender, Map<String, List<Double>>> measure(Scenario next, List<Contender> systems) throws Exception {
        discardWarmExcept(systems);
        scenario = next.name();
        figures.clear();
        int rounds = systems.size() == 1 ? 1 : plan.runs();
        runs = plan.runs() / rounds;
        List<Contender> order = new ArrayList<>(systems);
        try {
            for (round = 0; round < rounds; round++) {
                for (Contender system : order) {
                    takeTurn(next, system);
                }
                Collections.reverse(order);
            }
        } catch (Exception e) {
            discardWarmExcept(List.of());
            throw e;
        }
        return new EnumMap<>(figures);
    }

    private void takeTurn(Scenario next, Contender system) throws Exception {
        contender = system;
        say("starting");
        MachineTime before = MachineTime.now();
        next.work().run(this);
        MachineTime.now().stolenPercentSince(before).ifPresent(percent -> record("stolen_percent", percent));
        ownFigures().put("scale", List.of(plan.scale()));
    }

    private Map<String, List<Double>> ownFigures() {
        return figures.computeIfAbsent(contender, unused -> new LinkedHashMap<>());
    }

    /** Notes a figure. Call it once a run: the results hold the median and the spread. */
    void record(String metric, double value) {
        ownFigures().computeIfAbsent(metric, unused -> new ArrayList<>()).add(value);
        say(metric + " " + Table.number(value));
    }

    void say(String progress) {
        System.out.printf(
                "%tT %s %s: %s%n", LocalTime.now(ZoneId.systemDefault()), scenario, contender.label(), progress);
    }

    Contender contender() {
        return contender;
    }

    /** How many runs a scenario makes in this turn. */
    int runs() {
        return runs;
    }

    /** Whether this system has been through this scenario in an earlier turn. */
    boolean isLaterTurn() {
        return round > 0;
    }

    /** A full-size amount, shrunk by the scale but not below {@code least}. */
    int scaled(int full, int least) {
        return Math.max(least, (int) Math.round(full * plan.scale()));
    }

    LocalBroker broker() {
        return broker;
    }

    BrokerAdmin admin() {
        return admin;
    }

    PulsarClient client() {
        return client;
    }

    DatabaseServer databases() {
        return databases;
    }

    Backlogs backlogs() {
        return backlogs;
    }

    String newTopic() {
        return scenario + "-" + ++names;
    }

    /** Subscribes to a new topic, for messages numbered below {@code most}. */
    Arrivals listen(int most) throws IOException {
        return new Arrivals(client, newTopic(), most);
    }

    /** The application that scenarios share. One that leaves messages behind calls {@link #discardWarm()}. */
    Warm warm() throws IOException {
        Warm current = warm.get(contender);
        if (current == null) {
            Database database = databases.create();
            current = new Warm(start(database, List.of(), List.of()), database);
            warm.put(contender, current);
            warmUp(current.app(), contender == Contender.DB_SCHEDULER ? 30_000 : 200_000);
        }
        return current;
    }

    /** Takes both ways of scheduling, and delivery, through the compiler. */
    void warmUp(Child<Subject> app, int messages) throws IOException {
        int bulk = Math.max(1_000, (int) (messages * plan.warmUp()));
        int single = Math.max(100, (int) (20_000 * plan.warmUp()));
        say("warming up");
        try (Arrivals arrivals = listen(bulk + single)) {
            app.call(Load.at(arrivals.topic(), bulk, System.currentTimeMillis() + 1_000));
            app.call(new Calls(arrivals.topic(), bulk, single, 1_000, 16));
            arrivals.await(bulk + single);
        }
    }

    /** Notes that an application gets live traffic, and tells whether that is its first. */
    boolean noteTraffic(Child<Subject> app) {
        boolean first = !app.equals(withTraffic);
        withTraffic = app;
        return first;
    }

    void discardWarm() {
        discardWarm(contender);
    }

    private void discardWarmExcept(List<Contender> kept) {
        List.copyOf(warm.keySet()).stream()
                .filter(system -> !kept.contains(system))
                .forEach(this::discardWarm);
    }

    private void discardWarm(Contender system) {
        Warm current = warm.remove(system);
        if (current != null) {
            current.app().close();
            current.database().close();
        }
    }

    /** Starts an application of the system under test, which the caller closes. Settings are Spring's key=value. */
    Child<Subject> start(Database database, List<String> jvmOptions, List<String> settings) throws IOException {
        String name = scenario + "-" + contender.label();
        List<String> options = new ArrayList<>(List.of("-Xmx1g", "-XX:+UseG1GC"));
        options.addAll(jvmOptions);
        options.addAll(Options.words("bench.jvm"));
        if (plan.flightRecording()) {
            Path file = plan.logs().resolve(name + "-" + ++names + ".jfr");
            options.add("-XX:StartFlightRecording=settings=profile,dumponexit=true,filename=" + file);
            say("recording to " + file);
        }
        List<String> arguments = new ArrayList<>(List.of(contender.name(), broker.serviceUrl(), database.url()));
        arguments.addAll(settings);
        arguments.addAll(Options.words("bench.spring"));
        Child<Subject> app = new Child<>(
                contender.version(),
                Contender.class,
                options,
                arguments,
                plan.logs().resolve(name + ".log"));
        if (contender == Contender.RELEASE) {
            contender.version().confirm(app);
        }
        return app;
    }

    @Override
    public void close() throws IOException {
        try (broker;
                client;
                backlogs) {
            discardWarmExcept(List.of());
        }
    }
}
