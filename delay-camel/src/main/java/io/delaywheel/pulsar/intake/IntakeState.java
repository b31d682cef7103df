package io.delaywheel.pulsar.intake;

/** How intake stands with a topic or one of its partitions. */
public enum IntakeState {
    /** Not subscribed yet. */
    CONNECTING,
    /** Subscribed. The broker's filter answers when it first has a message to dispatch. */
    WAITING,
    /** Messages go into the wheel. */
    ACTIVE,
    /** Switched off, but a subscription has yet to pass the last hidden message. */
    RELEASING,
    /** Switched off for good: the intake subscription can be deleted. */
    RELEASED,
    /** The topic's policies make hiding unsafe, so Pulsar delays new messages itself. */
    REFUSED,
    /** The topic's broker does not run the filter. Nothing is stored or acknowledged. */
    NO_FILTER,
    /** The database or the broker failed, or a message could not be passed on. It waits in the topic for a retry. */
    FAILING;

    /** Whether an operator should look. */
    public boolean isFault() {
        return this == REFUSED || this == NO_FILTER || this == FAILING;
    }
}
