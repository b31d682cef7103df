package io.delaywheel.pulsar.intake;

/**
 * The state of a topic, or of one of its partitions while intake is subscribed.
 *
 * @param topic the full name of the topic or partition
 * @param reason the cause and the fix, or empty
 */
public record IntakeStatus(String topic, IntakeState state, String reason) {}
