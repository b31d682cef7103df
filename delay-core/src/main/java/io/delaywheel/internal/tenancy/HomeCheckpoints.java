package io.delaywheel.internal.tenancy;

import io.delaywheel.Checkpoints;
import io.delaywheel.EngineSettings;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.checkpoint.JdbcCheckpoints;
import io.delaywheel.spi.Checkpoint;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The checkpoints of the home wheel. Naming one needs no database, so one that is down stops no start. */
final class HomeCheckpoints implements Checkpoints {
    private final TenantWheels wheels;
    private final EngineSettings settings;
    private final Function<Duration, Checkpoints> home;

    /** @param home gives them, after waiting at most for a time that their wheel opens */
    HomeCheckpoints(TenantWheels wheels, EngineSettings settings, Function<Duration, Checkpoints> home) {
        this.wheels = wheels;
        this.settings = settings;
        this.home = home;
    }

    @Override
    public Checkpoint named(String name) {
        Checks.label("checkpoint", name);
        wheels.requireHome();
        Supplier<Checkpoint> opened = () -> home.apply(Waits.LIMIT).named(name);
        return new Checkpoint() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Duration retryInterval() {
                return JdbcCheckpoints.retryInterval(settings);
            }

            @Override
            public Optional<Hold> acquire(String topic) {
                return opened.get().acquire(topic);
            }
        };
    }

    @Override
    public List<Status> list() {
        return wheels.homeName().isEmpty()
                ? List.of()
                : home.apply(TenantWheels.START_WAIT).list();
    }

    @Override
    public boolean reset(String name) {
        return home.apply(Waits.LIMIT).reset(name);
    }

    @Override
    public boolean delete(String name) {
        return home.apply(Waits.LIMIT).delete(name);
    }
}
