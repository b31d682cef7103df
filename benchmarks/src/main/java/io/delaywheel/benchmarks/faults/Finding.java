package io.delaywheel.benchmarks.faults;

/** What the checker counts. */
enum Finding {
    LOST("lost"),
    EARLY("early"),
    AFTER_CANCEL("delivered after CANCELLED"),
    AFTER_ROLLBACK("delivered after a rollback"),
    WRONG_REFUSAL("refused a cancel or move before due, or for a dead destination"),
    OUT_OF_ORDER("out of order"),
    STALE_REPEAT("repeated after a later one, which did not follow again"),
    HELD_UP("held up beside dead destinations"),
    CHANGED_ID("changed id"),
    DOUBLED("a time of a series sent under two ids"),
    DAMAGED("damaged, or with a wrong due time"),
    STALE_READ("stale reads of a compacted table"),
    MISSING_ENDING("missing from history, where that claims to be complete"),
    FALSE_ENDING("wrong in history"),
    FORBIDDEN_REPEAT("repeats where none is allowed"),
    REPEAT("repeats, allowed by at-least-once"),
    FROZEN_REPEAT("late repeats of a frozen instance, allowed by default"),
    STALLED_REPEAT("late repeats that a stalled link held across a takeover, allowed by default");

    final String text;

    Finding(String text) {
        this.text = text;
    }

    boolean breaksAPromise() {
        return this != REPEAT && this != FROZEN_REPEAT && this != STALLED_REPEAT;
    }
}
