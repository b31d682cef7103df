/** The draft of a message, which every way in fills, and the rules for its fields. */
@NullMarked
package io.delaywheel.camel.internal.draft;

import org.jspecify.annotations.NullMarked;
