package io.delaywheel.pulsar.intake;

/**
 * The state of a topic, or of a partition once it has been heard from.
 *
 * @param topic the full name of the topic or partition
 * @param reason the cause and the fix, or empty
 */
public record IntakeStatus(String topic, IntakeState state, String reason) {}
