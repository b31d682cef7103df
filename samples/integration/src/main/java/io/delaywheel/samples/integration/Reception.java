package io.delaywheel.samples.integration;

import org.springframework.integration.annotation.MessagingGateway;
import org.springframework.transaction.annotation.Transactional;

/** Starts the booking flow, in a transaction. */
@MessagingGateway(defaultRequestChannel = "bookings.input")
public interface Reception {

    @Transactional
    void book(Booking booking);
}
