package io.delaywheel.samples.shop;

/** The delayed message: the time to pay for an order is up. It travels with Pulsar's JSON schema. */
public record OrderTimeout(String orderId) {}
