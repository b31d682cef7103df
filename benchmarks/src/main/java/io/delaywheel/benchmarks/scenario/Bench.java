package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Calls;
import io.delaywheel.benchmarks.app.Contender;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.report.Results;
import io.delaywheel.benchmarks.report.Table;
import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.DatabaseServer;
import io.delaywheel.benchmarks.rig.MachineTime;
import io.delaywheel.benchmarks.rig.Options;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.PulsarClient;

/** What a scenario works with: a broker, a database server, applications of the system under test, and the results. */
public final class Bench implements AutoCloseable {

    /**
     * The options that size a run.
     *
     * @param limit the longest wait for one step of a {@link Wheel}
     */
    public record Plan(double scale, double warmUp, int runs, Duration limit, boolean flightRecording, Path logs) {}

    /** A part of a scenario. */
    interface Step {
        void run() throws IOException;
    }

    private final Plan plan;
    private final DatabaseServer databases;
    private final Backlogs backlogs = new Backlogs(this);
    private final Map<Contender, Map<String, List<Double>>> figures = new EnumMap<>(Contender.class);
    private final Map<Contender, Wheel> shared = new EnumMap<>(Contender.class);
    private final Set<Contender> warm = EnumSet.noneOf(Contender.class);
    private final Set<Child<Subject>> withTraffic = new HashSet<>();
    private final AtomicInteger names = new AtomicInteger();

    /** By whether they have the bucket tracker. */
    private final Map<Boolean, Broker> brokers = new HashMap<>();

    private Contender contender = Contender.DELAYWHEEL;
    private String scenario = "";
    private int round;
    private int rounds;

    public Bench(Plan plan, DatabaseServer databases) {
        this.plan = plan;
        this.databases = databases;
    }

    /**
     * Runs a scenario, and returns each system's values of each metric, one for each run. Several systems take turns,
     * one run at a time, and change places after each round, so that a drift of the machine meets them alike.
     */
    public Map<Contender, Map<String, List<Double>>> measure(Scenario next, List<Contender> systems) throws Exception {
        discardWarmExcept(systems);
        if (!systems.contains(Contender.PULSAR_NATIVE_BUCKET)) {
            discardBroker(true);
        }
        scenario = next.name();
        figures.clear();
        systems.forEach(system -> figures.put(system, new LinkedHashMap<>()));
        rounds = systems.size() == 1 ? 1 : plan.runs();
        List<Contender> order = new ArrayList<>(systems);
        try {
            for (round = 0; round < rounds; round++) {
                for (Contender system : order) {
                    takeTurn(next, system);
                }
                Collections.reverse(order);
            }
        } catch (Unfinished e) {
            say(String.valueOf(e.getMessage()));
            record(Results.UNFINISHED, (double) plan.limit().toSeconds());
            discardBrokers();
        } catch (Exception e) {
            discardBrokers();
            throw e;
        }
        return new EnumMap<>(figures);
    }

    private void takeTurn(Scenario next, Contender system) throws Exception {
        contender = system;
        say("starting");
        if (!brokers.containsKey(needsBuckets())) {
            brokers.put(needsBuckets(), Broker.start(needsBuckets()));
        }
        ownFigures().put("scale", List.of(plan.scale()));
        MachineTime before = MachineTime.now();
        next.work().run(this);
        MachineTime.now().stolenPercentSince(before).ifPresent(percent -> record("stolen_percent", percent));
    }

    /** Makes this turn's runs of several variants, which change places after each run as systems do. */
    void byTurns(List<Step> variants) throws IOException {
        for (int run = 0; run < runs(); run++) {
            List<Step> order = new ArrayList<>(variants);
            Collections.rotate(order, round + run);
            for (Step variant : order) {
                variant.run();
            }
        }
    }

    private Map<String, List<Double>> ownFigures() {
        return figures.computeIfAbsent(contender, unused -> new LinkedHashMap<>());
    }

    /** Notes a figure. Call it once a run: the results hold the median and the spread. */
    void record(String metric, double value) {
        ownFigures().computeIfAbsent(metric, unused -> new ArrayList<>()).add(value);
        say(metric + " " + Table.number(value));
    }

    /** Counts a peer's early messages. One of Delaywheel's fails the scenario. */
    void recordEarly(String prefix, Arrivals arrivals) {
        if (contender.isDelaywheel()) {
            arrivals.requireNoneEarly();
        }
        record(prefix + "early", (double) arrivals.early());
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
        return plan.runs() / rounds;
    }

    /** Whether this system has been through this scenario in an earlier turn. */
    boolean isLaterTurn() {
        return round > 0;
    }

    boolean isLastTurn() {
        return round == rounds - 1;
    }

    /** A full-size amount, shrunk by the scale but not below {@code least}. */
    int scaled(int full, int least) {
        return Math.max(least, (int) Math.round(full * plan.scale()));
    }

    /** As {@link #scaled}, for a warm-up. */
    int warmUpScaled(int full, int least) {
        return Math.max(least, (int) Math.round(full * plan.warmUp()));
    }

    Duration limit() {
        return plan.limit();
    }

    boolean isRecording() {
        return plan.flightRecording();
    }

    private boolean needsBuckets() {
        return contender == Contender.PULSAR_NATIVE_BUCKET;
    }

    private Broker ownBroker() {
        return Objects.requireNonNull(brokers.get(needsBuckets()), "The scenario has discarded its broker.");
    }

    LocalBroker broker() {
        return ownBroker().process();
    }

    BrokerAdmin admin() {
        return ownBroker().admin();
    }

    PulsarClient client() {
        return ownBroker().client();
    }

    DatabaseServer databases() {
        return databases;
    }

    Backlogs backlogs() {
        return backlogs;
    }

    String newTopic() {
        return scenario + "-" + names.incrementAndGet();
    }

    /** Subscribes to a new topic, for messages numbered below {@code most}. */
    Arrivals listen(int most) throws IOException {
        return new Arrivals(client(), newTopic(), most);
    }

    /** The application that scenarios share. One that leaves messages behind calls {@link #discardWarm()}. */
    Wheel shared() throws IOException {
        Wheel current = shared.get(contender);
        if (current == null) {
            current = Wheel.start(this);
            shared.put(contender, current);
        }
        return current;
    }

    /** The shared application, for a scenario with no warm-up of its own. */
    Wheel warm() throws IOException {
        Wheel current = shared();
        if (warm.add(contender)) {
            warmUp(current.app(), 100_000);
        }
        return current;
    }

    /** Takes both ways of scheduling, and delivery, through the compiler. */
    void warmUp(Child<Subject> app, int messages) throws IOException {
        int bulk = warmUpScaled(messages, 1_000);
        int single = warmUpScaled(20_000, 100);
        say("warming up");
        try (Arrivals arrivals = listen(bulk + single)) {
            app.call(Load.at(arrivals.topic(), bulk, System.currentTimeMillis() + 1_000));
            app.call(new Calls(arrivals.topic(), bulk, single, 1_000, 16, Shape.BARE));
            arrivals.await(bulk + single);
        }
    }

    /** Notes that an application gets live traffic, and tells whether that is its first. */
    boolean noteTraffic(Child<Subject> app) {
        return withTraffic.add(app);
    }

    void discardWarm() {
        discardWarm(contender);
    }

    private void discardWarmExcept(List<Contender> kept) {
        List.copyOf(shared.keySet()).stream()
                .filter(system -> !kept.contains(system))
                .forEach(this::discardWarm);
    }

    private void discardWarm(Contender system) {
        warm.remove(system);
        Wheel current = shared.remove(system);
        if (current != null) {
            current.close();
        }
    }

    /** Gives the next scenario a new broker and new applications. */
    void discardBrokers() throws IOException {
        discardWarmExcept(List.of());
        discardBroker(true);
        discardBroker(false);
    }

    private void discardBroker(boolean bucketTracker) throws IOException {
        Broker broker = brokers.remove(bucketTracker);
        if (broker != null) {
            broker.close();
        }
    }

    /** Starts an application of the system under test, which the caller closes. Settings are Spring's key=value. */
    Child<Subject> start(Database database, List<String> jvmOptions, List<String> settings) throws IOException {
        String name = scenario + "-" + contender.label();
        List<String> options = new ArrayList<>(List.of("-Xmx1g", "-XX:+UseG1GC"));
        options.addAll(jvmOptions);
        options.addAll(Options.words("bench.jvm"));
        if (plan.flightRecording()) {
            Path file = plan.logs().resolve(name + "-" + names.incrementAndGet() + ".jfr");
            options.add("-XX:StartFlightRecording=settings=profile,dumponexit=true,filename=" + file);
            say("recording to " + file);
        }
        List<String> arguments = new ArrayList<>(List.of(contender.name(), broker().serviceUrl(), database.url()));
        arguments.addAll(contender.settings());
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
        try (backlogs) {
            discardBrokers();
        }
    }
}
