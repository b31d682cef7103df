package io.delaywheel.pulsar.internal.payload;

/** The one value of Pulsar's {@code deliverAt} that the publisher and intake must agree on. */
public final class DeliverAt {

    /** Keeps a message out of batches, as any delivery time does, and delays nothing. Intake takes it for no time. */
    public static final long UNDELAYED_MS = 1;

    private DeliverAt() {}
}
