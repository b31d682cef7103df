/** The thread of a compacted listener, the time limit of the user's code on it, and its retries. */
@NullMarked
package io.delaywheel.pulsar.internal.listener;

import org.jspecify.annotations.NullMarked;
