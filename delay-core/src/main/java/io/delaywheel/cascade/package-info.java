/** The upkeep of the levels: moving pointers down, and removing stale ones. Internal. */
@NullMarked
package io.delaywheel.cascade;

import org.jspecify.annotations.NullMarked;
