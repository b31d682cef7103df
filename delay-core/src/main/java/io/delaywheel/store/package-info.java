/** The tables and their SQL. Internal: its public types serve the other packages of the wheel, and may change. */
@NullMarked
package io.delaywheel.store;

import org.jspecify.annotations.NullMarked;
