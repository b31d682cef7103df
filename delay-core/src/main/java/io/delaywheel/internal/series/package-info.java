/** Series: which occurrences to store and take back, for callers and for upkeep alike. */
@NullMarked
package io.delaywheel.internal.series;

import org.jspecify.annotations.NullMarked;
