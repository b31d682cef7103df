/** Values, outcomes and the two entry points of a wheel. */
@NullMarked
package io.delaywheel;

import org.jspecify.annotations.NullMarked;
