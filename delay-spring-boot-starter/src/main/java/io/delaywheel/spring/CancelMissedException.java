package io.delaywheel.spring;

import io.delaywheel.CancelOutcome;
import io.delaywheel.internal.Text;
import java.io.Serial;

/** A cancel with {@link OnMiss#FAIL} did not stop its message. */
public final class CancelMissedException extends IllegalStateException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final CancelOutcome outcome;

    public CancelMissedException(String name, CancelOutcome outcome) {
        super("The message named " + Text.quote(name) + " was not cancelled (" + outcome
                + "), so consumers may get it or have it already.");
        this.outcome = outcome;
    }

    /** {@link CancelOutcome#TOO_LATE} or {@link CancelOutcome#NOT_FOUND}. */
    public CancelOutcome outcome() {
        return outcome;
    }
}
