/** The {@code delay:} component for Apache Camel. */
@NullMarked
package io.delaywheel.camel;

import org.jspecify.annotations.NullMarked;
