package io.delaywheel.spring.internal.endpoint;

/** A request that the endpoint answers with an HTTP error and its cause. */
final class RefusedRequestException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final int status;

    RefusedRequestException(int status, String cause) {
        super(cause);
        this.status = status;
    }

    int status() {
        return status;
    }
}
