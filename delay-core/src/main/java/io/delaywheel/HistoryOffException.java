package io.delaywheel;

/** History was asked for, and the wheel keeps none. An empty answer would read as "never sent". */
public final class HistoryOffException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    /** Names the setting that turns history on. */
    public HistoryOffException() {
        super("The wheel keeps no history. Set delay.history.retention, for example to 7d.");
    }
}
