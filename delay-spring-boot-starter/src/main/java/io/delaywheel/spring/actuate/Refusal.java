package io.delaywheel.spring.actuate;

/** A request that the endpoint answers with an HTTP error and its cause. */
final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final int status;

    Refusal(int status, String cause) {
        super(cause);
        this.status = status;
    }

    int status() {
        return status;
    }
}
