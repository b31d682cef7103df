package io.delaywheel;

import io.delaywheel.internal.Checks;
import java.util.Optional;
import java.util.function.Supplier;

/** Says who acts, so that history can name them. The endpoint does this for its users. */
public final class Operator {

    private static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    private Operator() {}

    /**
     * Runs work on this thread. What it cancels, replaces or discards is recorded under the name.
     *
     * @throws IllegalArgumentException if the name is blank or too long
     */
    public static <T> T act(String name, Supplier<T> work) {
        String outer = CURRENT.get();
        CURRENT.set(Checks.label("operator", name));
        try {
            return work.get();
        } finally {
            if (outer == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(outer);
            }
        }
    }

    /** The name that this thread acts under. */
    public static Optional<String> current() {
        return Optional.ofNullable(CURRENT.get());
    }
}
