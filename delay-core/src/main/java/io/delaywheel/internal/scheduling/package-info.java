/** The callers' writes, names and adoption. */
@NullMarked
package io.delaywheel.internal.scheduling;

import org.jspecify.annotations.NullMarked;
