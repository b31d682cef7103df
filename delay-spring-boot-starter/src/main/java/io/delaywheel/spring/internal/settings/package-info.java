/** The settings under {@code delay}, their checks, and the report of a start that fails. */
@NullMarked
package io.delaywheel.spring.internal.settings;

import org.jspecify.annotations.NullMarked;
