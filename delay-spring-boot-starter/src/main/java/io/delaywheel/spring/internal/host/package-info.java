/** Fits in with the application's own Pulsar, TLS and Flyway set-up. */
@NullMarked
package io.delaywheel.spring.internal.host;

import org.jspecify.annotations.NullMarked;
