/** The times of a series, with no clock, thread or SQL. */
@NullMarked
package io.delaywheel.internal.calendar;

import org.jspecify.annotations.NullMarked;
