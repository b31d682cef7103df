package io.delaywheel.spring;

import io.delaywheel.Receipt;
import java.util.Optional;

/**
 * The answer to {@link DelayTemplate#retry}.
 *
 * @param attempts how many attempts at the message have failed, this one included
 * @param receipt that of the next attempt; empty if the attempts are used up
 */
public record RetryResult(int attempts, Optional<Receipt> receipt) {

    /** The property of a retried message that counts the failed attempts before it. */
    public static final String ATTEMPTS_PROPERTY = "DELAY_ATTEMPTS";

    /** Whether the attempts are used up. Nothing was scheduled, and what becomes of the message is up to the caller. */
    public boolean isExhausted() {
        return receipt.isEmpty();
    }
}
