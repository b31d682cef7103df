package io.delaywheel.spring.internal.settings;

import java.io.Serial;
import java.util.function.Supplier;

/** The application lacks something that the wheel needs. */
public final class DelaySetupException extends IllegalStateException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String fix;

    public DelaySetupException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    /** Reads settings, and reports a value that is refused. */
    public static <T> T checked(Supplier<T> settings) {
        try {
            return settings.get();
        } catch (IllegalArgumentException e) {
            throw new DelaySetupException("A setting under delay.* is invalid.", String.valueOf(e.getMessage()));
        }
    }

    String problem() {
        return problem;
    }

    String fix() {
        return fix;
    }
}
