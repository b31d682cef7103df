package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.JobServer;
import io.delaywheel.benchmarks.rig.Version;
import java.util.List;
import java.util.Locale;

/** The systems that are compared, and the main class of their application JVM. */
public enum Contender {
    DELAYWHEEL,
    /** With batches across keys, for topics that have no Key_Shared subscription. */
    DELAYWHEEL_ACROSS_KEYS,
    /** The same application on the jars of the last release. */
    RELEASE,
    DB_SCHEDULER,
    PULSAR_DIRECT,
    PULSAR_NATIVE,
    /** Native delay on a broker with the bucket tracker. */
    PULSAR_NATIVE_BUCKET;

    /** Delaywheel's connection pool: enough for 16 callers beside its own work. */
    static final int POOL_SIZE = 20;

    /** The name in options and results. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public boolean isDelaywheel() {
        return this == DELAYWHEEL || this == DELAYWHEEL_ACROSS_KEYS || this == RELEASE;
    }

    public boolean hasDatabase() {
        return isDelaywheel() || this == DB_SCHEDULER;
    }

    /** The Spring settings in which it differs from the defaults. */
    public List<String> settings() {
        return this == DELAYWHEEL_ACROSS_KEYS
                ? List.of("delay.destination-defaults.batch-across-keys=true")
                : List.of();
    }

    /** The table with one row for each pending message, in a system with a database. */
    public String table() {
        return this == DB_SCHEDULER ? "scheduled_tasks" : "delay_message";
    }

    public Version version() {
        return this == RELEASE ? Version.RELEASE : Version.CHECKOUT;
    }

    /** Arguments: the constant's name, the broker's address, the JDBC URL, then Spring settings as key=value. */
    public static void main(String[] args) {
        String broker = args[1];
        String database = args[2];
        List<String> settings = List.of(args).subList(3, args.length);
        JobServer.<Subject>serve(() -> switch (valueOf(args[0])) {
            case DELAYWHEEL ->
                TenantsSubject.isWanted(settings)
                        ? new TenantsSubject(broker, database, settings)
                        : new DelaywheelSubject(broker, database, settings);
            case DELAYWHEEL_ACROSS_KEYS, RELEASE -> new DelaywheelSubject(broker, database, settings);
            case DB_SCHEDULER -> new DbSchedulerSubject(broker, database);
            case PULSAR_DIRECT -> new PulsarSubject(broker, false);
            case PULSAR_NATIVE, PULSAR_NATIVE_BUCKET -> new PulsarSubject(broker, true);
        });
    }
}
