package io.delaywheel.samples.shop;

/** What a customer orders. */
public record Order(String id, String item) {

    /** Where an order stands. */
    public enum Status {
        UNPAID,
        PAID,
        CLOSED
    }
}
