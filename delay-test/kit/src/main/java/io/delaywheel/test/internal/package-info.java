/** Sets a test's application context up with a stepped wheel or a local broker. */
@NullMarked
package io.delaywheel.test.internal;

import org.jspecify.annotations.NullMarked;
