/** The threads of a running engine, and their guards against the user's code. */
@NullMarked
package io.delaywheel.internal.runtime;

import org.jspecify.annotations.NullMarked;
