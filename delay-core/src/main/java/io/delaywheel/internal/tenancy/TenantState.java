package io.delaywheel.internal.tenancy;

import io.delaywheel.NoWheelException;
import io.delaywheel.Tenant;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Place;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tenant that is listed, and how far its wheel has got. Tenants that lead to the same tables have the same {@link OpenWheel}. */
public final class TenantState {
    private final Tenant tenant;
    private volatile @Nullable Opened opened;
    private volatile @Nullable RuntimeException failure;
    private volatile boolean removed;

    /**
     * What opening has found.
     *
     * @param place where the tenant's own connections lead
     * @param replica that database, if it takes no writes
     */
    record Opened(OpenWheel wheel, Place place, @Nullable Database replica) {
        boolean isReplica() {
            return replica != null;
        }
    }

    TenantState(Tenant tenant) {
        this.tenant = tenant;
    }

    public Tenant tenant() {
        return tenant;
    }

    /** Its wheel, once that is open. */
    public @Nullable OpenWheel wheel() {
        Opened known = opened;
        return known == null ? null : known.wheel();
    }

    /** What is wrong with it on this instance. It reads no table. */
    public List<String> faults() {
        OpenWheel open = wheel();
        RuntimeException last = failure;
        if (open != null) {
            return open.faults().toList();
        }
        return last == null ? List.of() : List.of("It cannot be opened, and is tried again: " + Text.reason(last));
    }

    /** Whether it is only a further way to another tenant's wheel. */
    boolean isAlias() {
        OpenWheel open = wheel();
        return open != null && !open.name().equals(tenant.name());
    }

    @Nullable
    Opened opened() {
        return opened;
    }

    void opened(@Nullable Opened found) {
        opened = found;
        failure = null;
    }

    @Nullable
    RuntimeException failure() {
        return failure;
    }

    void failed(RuntimeException cause) {
        failure = cause;
    }

    boolean isRemoved() {
        return removed;
    }

    void remove() {
        removed = true;
    }

    void requireListed() {
        if (removed) {
            throw new NoWheelException("The tenant " + Text.quote(tenant.name())
                    + " was removed, so nobody would deliver from its wheel. List it again.");
        }
    }
}
