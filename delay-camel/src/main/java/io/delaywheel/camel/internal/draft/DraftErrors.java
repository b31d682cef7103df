package io.delaywheel.camel.internal.draft;

/**
 * What a way in tells its user when a draft lacks a field or has one too many. Each text names the cause and the fix in
 * that user's own words: attributes, methods, options or headers.
 */
public record DraftErrors(String noDestination, String noDueTime, String twoDueTimes) {}
