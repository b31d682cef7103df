package io.delaywheel.internal.tenancy;

import io.delaywheel.Checkpoints;
import io.delaywheel.NoWheelException;
import io.delaywheel.Tenant;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.checkpoint.JdbcCheckpoints;
import io.delaywheel.internal.jdbc.Place;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.spi.Adopter;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.transaction.PlatformTransactionManager;

/** The wheel of an engine on one database. It opens at once, has threads of its own, and takes every call. */
public final class OnlyWheel implements Wheels {
    static final String NAME = "default";

    private final TenantState tenant;
    private final OpenWheel wheel;

    public OnlyWheel(DataSource dataSource, EngineParts parts) {
        this.wheel = new OpenWheel(NAME, Store.open(dataSource, parts.settings(), parts.clock()), parts, null);
        this.tenant = new TenantState(new Tenant(NAME, dataSource, null));
        tenant.opened(new TenantState.Opened(wheel, new Place("", null, null), null));
    }

    @Override
    public List<TenantState> all() {
        return List.of(tenant);
    }

    @Override
    public TenantState named(String name) {
        if (!name.equals(NAME)) {
            throw new NoWheelException("There is no wheel " + Text.quote(name)
                    + ". This engine has one DataSource, whose wheel is named " + NAME + ".");
        }
        return tenant;
    }

    @Override
    public TenantState current() {
        return tenant;
    }

    @Override
    public TenantState home() {
        return tenant;
    }

    @Override
    public OpenWheel open(TenantState only) {
        return wheel;
    }

    @Override
    public <T> T within(TenantState only, Supplier<T> work) {
        return work.get();
    }

    @Override
    public <T> T routed(Class<T> type, Function<OpenWheel, T> service) {
        return service.apply(wheel);
    }

    @Override
    public <T> T fixed(TenantState only, Class<T> type, Function<OpenWheel, T> service) {
        return service.apply(wheel);
    }

    @Override
    public Adopter adopter() {
        return wheel.adopter();
    }

    @Override
    public Checkpoints checkpoints(Supplier<List<? extends PlatformTransactionManager>> managers) {
        return new JdbcCheckpoints(
                wheel.store(), wheel.store().database().connections().dataSource(), managers);
    }

    @Override
    public List<String> faults() {
        return List.of();
    }

    @Override
    public void start() {
        wheel.start();
    }

    @Override
    public void step(boolean onTime) {
        wheel.step(onTime);
    }

    @Override
    public void stop() {
        wheel.stop();
    }
}
