package io.delaywheel.samples.prices;

public record Price(int euros) {}
