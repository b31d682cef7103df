package io.delaywheel;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Lists the databases that each hold a wheel, and tells which one the caller is working for. */
@FunctionalInterface
public interface Tenants {
    /**
     * Every tenant as of now, each with the same {@code DataSource} object as before. It is asked every two seconds and when a
     * call meets an unknown name, never on a caller's thread. A new tenant is migrated and delivered from. One that is left
     * out is no longer served, and keeps its messages. If this throws, the last answer stands.
     */
    Collection<Tenant> all();

    /** The name of the calling thread's tenant. With null, the open transaction decides. */
    default @Nullable String current() {
        return null;
    }

    /** The name of the tenant whose wheel serves intake and checkpoints, if there is one. */
    default @Nullable String home() {
        return null;
    }
}
