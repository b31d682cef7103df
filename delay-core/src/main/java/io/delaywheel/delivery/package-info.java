/** The delivery loop: gate, claim, publish, settle, notify. Internal, and confined to the loop's thread. */
@NullMarked
package io.delaywheel.delivery;

import org.jspecify.annotations.NullMarked;
