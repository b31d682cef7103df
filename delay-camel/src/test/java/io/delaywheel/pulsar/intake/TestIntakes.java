package io.delaywheel.pulsar.intake;

import java.time.Duration;

/** Lets the tests of intake's insides reach a setting that is no part of the API. */
public final class TestIntakes {

    private TestIntakes() {}

    public static Intake.Builder withGrace(Intake.Builder builder, Duration grace) {
        return builder.grace(grace);
    }
}
