/** Infers schemas, sees through wrappers of values, and takes received messages apart. */
@NullMarked
package io.delaywheel.pulsar.internal.payload;

import org.jspecify.annotations.NullMarked;
