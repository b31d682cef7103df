/** Checks and runs the annotations. Applications need nothing from here. */
@NullMarked
package io.delaywheel.spring.aop;

import org.jspecify.annotations.NullMarked;
